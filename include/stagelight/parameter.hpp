#pragma once

#include <string>
#include <variant>
#include <vector>

#include "stagelight/color.hpp"
#include "stagelight/geometry.hpp"
#include "stagelight/lookup_table.hpp"

namespace stagelight {

using Numbers = std::vector<double>;

/// `std::monostate` is a value left unset; a `std::string` is one of a parameter's choices or text.
using Value = std::variant<std::monostate, bool, double, Vec2, Lengths, Rect, Color, std::string,
                           LookupTable, Numbers>;

enum class ValueType {
  boolean,        ///< bool
  number,         ///< double
  integer,        ///< double, whole
  quarter_turns,  ///< double, a multiple of 90
  pair,           ///< Vec2
  scale,          ///< Vec2, which a file may give as one number
  position,       ///< Lengths, in pixels or percent
  size,           ///< Lengths, which may also be automatic
  rect,           ///< Rect
  color,          ///< Color
  choice,         ///< std::string
  text,           ///< std::string
  lookup_table,   ///< LookupTable, which a file gives as a path
  toggle,         ///< bool, which keyframes may switch
  event,          ///< bool, which a keyframe sets for one frame
  vec3,           ///< Numbers
  vec4,           ///< Numbers
  matrix,         ///< Numbers: four rows of four
  shader_color,   ///< Color, or three or four Numbers that reach the shader untouched
};

struct Parameter {
  std::string name{};
  std::string description{};
  ValueType type = ValueType::number;
  double min = -1e6;  ///< Bounds every number in the value.
  double max = 1e6;
  Value default_value{};
  std::vector<std::string> choices{};
  bool is_optional = false;  ///< It may be unset, which a file writes as `"auto"`.
};

/// Why `value` does not suit `parameter`, such as "must be from 0 to 1, not 2"; empty if it does.
std::string find_fault(const Parameter& parameter, const Value& value);

}  // namespace stagelight
