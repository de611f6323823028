#pragma once

#include <pango/pangocairo.h>

#include <string>

#include "graphics/drawing.hpp"

// Pango's objects belong to the thread that made them, so nothing here is kept in a Graphic.

namespace stagelight::graphics {

/// Text is laid out unhinted with an em of this size, and then scaled. So its lines break in the
/// same places at any size, and Pango's 32-bit coordinates cannot overflow.
inline constexpr double layout_em = 24;

/// The installed font that a name stands for.
struct Font {
  std::string description{};  ///< As Pango reads it, with the size `layout_em`.
  std::string family{};
  int weight = 400;
  bool is_italic = false;
  double line_height_ems = 1;
};

/// Warns if it has to take another family.
Font find_font(const std::string& name, Warnings& warnings);

Handle<PangoLayout, g_object_unref> new_layout(const Font& font);

std::string missing_character_warning(char32_t character);

}  // namespace stagelight::graphics
