#include "graphics/text_layout.hpp"

#include <hb-ot.h>

#include <algorithm>
#include <span>

namespace stagelight::graphics {
namespace {

/// The share of a line's spare width that lies to its left.
double share_on_left(Align align, const PangoLayoutLine& line) {
  if (align == Align::center) return 0.5;
  if (align == Align::left || align == Align::right) return align == Align::right ? 1 : 0;
  return (align == Align::start) == (line.resolved_dir == PANGO_DIRECTION_RTL) ? 1 : 0;
}

/// Emoji are pictures, which have no path to fill or outline.
bool is_in_color(const PangoGlyphItem& run) {
  if (run.item->analysis.font == nullptr) return false;
  hb_face_t* face = hb_font_get_face(pango_font_get_hb_font(run.item->analysis.font));
  return hb_ot_color_has_png(face) != 0 || hb_ot_color_has_layers(face) != 0;
}

}  // namespace

TextLayout::TextLayout(const Text& text, const Font& font, std::optional<double> width)
    : text_(text),
      scale_(text.font_size / layout_em),
      outline_(outline_width(text, text.font_size / 16)),
      layout_(new_layout(font)) {
  pango_layout_set_text(layout_.get(), text.text.data(), static_cast<int>(text.text.size()));
  pango_layout_set_wrap(layout_.get(), PANGO_WRAP_WORD_CHAR);
  if (!width) {
    break_lines(std::nullopt);
    return;
  }
  // Ink may overhang its line, as an italic f does. Then the lines must make room, which can move
  // other letters to their ends.
  const double room = *width - 2 * outline_;
  double line_width = room;
  for (int attempt = 0; attempt < 4; ++attempt) {
    break_lines(line_width);
    const double excess = bounds_.right - bounds_.left - room;
    if (excess < 0.01) break;
    line_width -= excess;
  }
}

void TextLayout::break_lines(std::optional<double> width) {
  constexpr double widest = 1e6;
  pango_layout_set_width(
      layout_.get(),
      width ? pango_units_from_double(std::clamp(*width / scale_, 0.0, widest)) + 2 : -1);
  if (!width) {
    int natural_width = 0;
    pango_layout_get_size(layout_.get(), &natural_width, nullptr);
    width = to_pixels(natural_width);
  }

  lines_.clear();
  bounds_ = {.right = *width};
  double top = 0;
  for (const GSList* node = pango_layout_get_lines_readonly(layout_.get()); node != nullptr;
       node = node->next) {
    auto* line = static_cast<PangoLayoutLine*>(node->data);
    PangoRectangle ink;
    PangoRectangle box;
    pango_layout_line_get_extents(line, &ink, &box);
    const Vec2 origin{share_on_left(text_.align, *line) * (*width - to_pixels(box.width)),
                      top - to_pixels(box.y)};
    const Line& placed = lines_.emplace_back(
        Line{line, origin, origin.y + to_pixels(ink.y), origin.y + to_pixels(ink.y + ink.height)});
    bounds_ = {std::min(bounds_.left, origin.x + to_pixels(ink.x)),
               std::min(bounds_.top, placed.ink_top),
               std::max(bounds_.right, origin.x + to_pixels(ink.x + ink.width)),
               std::max({bounds_.bottom, placed.ink_bottom, top + to_pixels(box.height)})};
    top += to_pixels(box.height) * text_.line_spacing;
  }
}

Vec2 TextLayout::size() const {
  return {bounds_.right - bounds_.left + 2 * outline_, bounds_.bottom - bounds_.top + 2 * outline_};
}

std::optional<char32_t> TextLayout::missing_character() const {
  for (const Line& line : lines_) {
    for (const GSList* node = line.glyphs->runs; node != nullptr; node = node->next) {
      const PangoGlyphString& string = *static_cast<const PangoGlyphItem*>(node->data)->glyphs;
      for (const PangoGlyphInfo& info : std::span(string.glyphs, string.num_glyphs)) {
        if ((info.glyph & PANGO_GLYPH_UNKNOWN_FLAG) != 0) {
          return info.glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
        }
      }
    }
  }
  return std::nullopt;
}

void TextLayout::draw(cairo_t* cairo) const {
  cairo_translate(cairo, outline_ - bounds_.left, outline_ - bounds_.top);
  // As paths, because Cairo would move each cached glyph to a whole pixel.
  for_each_run(cairo, [&](const PangoGlyphItem& run) {
    if (!is_in_color(run))
      pango_cairo_glyph_string_path(cairo, run.item->analysis.font, run.glyphs);
  });
  if (outline_ > 0) {
    set_source(cairo, text_.stroke.value_or(Color{}));
    cairo_set_line_width(cairo, 2 * outline_);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke_preserve(cairo);
  }
  // The fill replaces the inner half of the outline, even where it is transparent.
  cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
  set_source(cairo, text_.fill);
  cairo_fill(cairo);

  cairo_set_operator(cairo, CAIRO_OPERATOR_OVER);
  for_each_run(cairo, [&](const PangoGlyphItem& run) {
    if (is_in_color(run)) pango_cairo_show_glyph_string(cairo, run.item->analysis.font, run.glyphs);
  });
}

void TextLayout::for_each_run(cairo_t* cairo,
                              const std::function<void(const PangoGlyphItem&)>& draw) const {
  Bounds clip;
  cairo_clip_extents(cairo, &clip.left, &clip.top, &clip.right, &clip.bottom);
  for (const Line& line : lines_) {
    if (line.ink_bottom + outline_ < clip.top || line.ink_top - outline_ > clip.bottom) continue;
    double x = line.origin.x;
    for (const GSList* node = line.glyphs->runs; node != nullptr; node = node->next) {
      const auto& run = *static_cast<const PangoGlyphItem*>(node->data);
      cairo_save(cairo);
      cairo_move_to(cairo, x, line.origin.y);
      cairo_scale(cairo, scale_, scale_);
      draw(run);
      cairo_restore(cairo);
      x += to_pixels(pango_glyph_string_get_width(run.glyphs));
    }
  }
}

double TextLayout::to_pixels(int pango_units) const {
  return pango_units_to_double(pango_units) * scale_;
}

}  // namespace stagelight::graphics
