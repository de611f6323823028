#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "stagelight/scene.hpp"

// Effects and layer keys as data. Validation, the scene reader, `--set`, the schema and the
// reference pages all read these tables.

namespace stagelight {

/// `std::monostate` is a value left unset; a `std::string` is one of a parameter's choices or text.
using Value = std::variant<std::monostate, bool, double, Vec2, Lengths, Rect, Color, std::string,
                           LookupTable>;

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

/// A parameter that is bound to a field. `set` expects a value without a fault.
template <class Owner>
struct Property : Parameter {
  std::function<Value(const Owner&)> get;
  std::function<void(Owner&, const Value&)> set;
};

/// Another layer that an effect reads.
struct EffectInput {
  std::string name;
  std::string description;
  std::function<std::shared_ptr<const Layer>(const Effect&)> get;
  std::function<void(Effect&, std::shared_ptr<const Layer>)> set;
};

struct EffectType {
  std::string name;
  std::string description;
  Effect defaults;
  std::vector<Property<Effect>> parameters;
  std::vector<EffectInput> inputs{};
  /// How far, in canvas pixels, one pixel of the picture can affect the result.
  std::function<double(const Effect&)> reach = [](const Effect&) { return 0.0; };
};

std::span<const EffectType> effect_types();

/// Null if there is none of that name.
const EffectType* find_effect_type(std::string_view name);

const EffectType& type_of(const Effect& effect);

/// Every field of a Layer but `id`, `source` and `effects`.
std::span<const Property<Layer>> layer_properties();

/// Throws an Error that names the layer, the key and the cause. Planning calls this itself.
void validate(const Scene& scene);

}  // namespace stagelight
