#pragma once

#include <vector>

#include "graphics/fonts.hpp"

namespace stagelight::graphics {

/// A Text broken into lines and placed so that its ink and outline start at (0, 0) or inside.
/// Lengths are canvas pixels. It must stay on the thread that made it.
class TextLayout {
 public:
  /// Without a `width`, lines break only where the text says so.
  TextLayout(const Text& text, const Font& font, std::optional<double> width);

  /// Holds every line and all the ink.
  [[nodiscard]] Vec2 size() const;

  /// The first of the characters that no font has.
  [[nodiscard]] std::optional<char32_t> missing_character() const;

  /// Skips lines that lie outside the clip region.
  void draw(cairo_t* cairo) const;

 private:
  struct Bounds {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
  };
  struct Line {
    const PangoLayoutLine* glyphs;
    Vec2 origin;  ///< The left end of its baseline.
    double ink_top;
    double ink_bottom;
  };

  void break_lines(std::optional<double> width);
  void for_each_run(cairo_t* cairo, const std::function<void(const PangoGlyphItem&)>& draw) const;
  [[nodiscard]] double to_pixels(int pango_units) const;

  const Text& text_;
  double scale_;
  double outline_;
  Handle<PangoLayout, g_object_unref> layout_;
  std::vector<Line> lines_;
  Bounds bounds_;  ///< Of the lines' boxes and their ink, without the outline.
};

}  // namespace stagelight::graphics
