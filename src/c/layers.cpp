// The C API's layers. Keys go through the registry, so a new effect needs nothing here.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <locale>
#include <sstream>

#include "c/handles.hpp"

namespace stagelight::c {
namespace {

[[noreturn]] void refuse(std::string_view key, std::string_view cause) {
  throw Error(ErrorCode::invalid_input, fmt::format("{} {}", key, cause));
}

template <class Items>
const auto& named(const Items& items, std::string_view name, std::string_view key) {
  std::vector<std::string_view> names;
  for (const auto& item : items) {
    if (item.name == name) return item;
    names.emplace_back(item.name);
  }
  refuse(key, fmt::format("is unknown; the names here are: {}", fmt::join(names, ", ")));
}

struct EffectKey {
  Effect& effect;
  std::string_view name;
};

/// Nothing unless `key` starts with "effects.".
std::optional<EffectKey> effect_key(Layer& layer, std::string_view key) {
  constexpr std::string_view prefix = "effects.";
  if (!key.starts_with(prefix)) return {};
  std::size_t index = 0;
  const char* end = key.data() + key.size();
  const auto [dot, error] = std::from_chars(key.data() + prefix.size(), end, index);
  if (error != std::errc{} || dot == end || *dot != '.')
    refuse(key, "must be written as in effects.0.threshold");
  if (index >= layer.effects.size())
    refuse(key, fmt::format("is past the layer's {} effects", layer.effects.size()));
  return EffectKey{layer.effects[index], {dot + 1, end}};
}

/// Where the numbers do not suit the parameter, find_fault says why.
ParameterValue from_numbers(const Parameter& parameter, std::span<const double> at) {
  const ParameterType type = parameter.type;
  using enum ParameterType;
  if (at.size() <= 16 && (type == vec3 || type == vec4 || type == matrix || type == shader_color))
    return NumberList(at.begin(), at.end());
  if (at.size() == 1 && (type == boolean || type == toggle || type == event)) return at[0] != 0;
  if (at.size() == 1 && type == scale) return Vec2{at[0], at[0]};
  if (at.size() == 1) return at[0];
  if (at.size() == 2 && (type == position || type == size)) return Lengths{at[0], at[1]};
  if (at.size() == 2) return Vec2{at[0], at[1]};
  if (at.size() == 3) return Color{at[0], at[1], at[2]};
  if (at.size() == 4 && type == color) return Color{at[0], at[1], at[2], at[3]};
  if (at.size() == 4) return Rect{at[0], at[1], at[2], at[3]};
  throw Error(ErrorCode::invalid_input,
              fmt::format("{} does not take {} numbers", parameter.name, at.size()));
}

/// Words such as "12.5", "50%" and "auto", whatever the locale. Empty if one is something else.
std::vector<Length> read_lengths(const std::string& text) {
  std::vector<Length> lengths;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    Length& length = lengths.emplace_back(auto_length);
    if (word == "auto") continue;
    length.unit = word.ends_with('%') ? Length::Unit::percent : Length::Unit::pixels;
    if (word.ends_with('%')) word.pop_back();
    std::istringstream number(word);
    number.imbue(std::locale::classic());
    if (!(number >> length.value) || !number.eof()) return {};
  }
  return lengths;
}

ParameterValue from_text(const Parameter& parameter, const std::string& text) {
  const ParameterType type = parameter.type;
  if (type == ParameterType::choice || type == ParameterType::text) return text;
  if (type == ParameterType::lookup_table) return LookupTable::read_cube(path_of(text));
  if (text == "auto" && parameter.is_optional) return {};
  if (text == "true" || text == "false") return text == "true";
  if (const std::optional<Color> color = parse_color(text)) return *color;
  const std::vector<Length> lengths = read_lengths(text);
  if (type == ParameterType::position || type == ParameterType::size) {
    if (lengths.size() == 2 || text == "auto") return Lengths{lengths.front(), lengths.back()};
  }
  std::vector<double> numbers;
  for (const Length& length : lengths) {
    if (length.unit != Length::Unit::pixels) return text;
    numbers.push_back(length.value);
  }
  return numbers.empty() ? text : from_numbers(parameter, numbers);
}

void set(stagelight_layer* handle, const char* key_text,
         const std::function<ParameterValue(const Parameter&)>& read) {
  Layer& layer = required(handle, "layer").value;
  const std::string_view key = &required(key_text, "key");
  const auto checked = [&](const Parameter& parameter) {
    ParameterValue value = read(parameter);
    if (const std::string fault = find_fault(parameter, value); !fault.empty()) refuse(key, fault);
    return value;
  };
  if (key == "color") {
    layer.source = std::get<Color>(checked({.name = "color", .type = ParameterType::color}));
  } else if (const std::optional<EffectKey> within = effect_key(layer, key)) {
    const Property<Effect>& property = named(type_of(within->effect).parameters, within->name, key);
    property.set(within->effect, checked(property));
  } else {
    const std::span<const Property<Layer>> properties = layer_properties();
    const Property<Layer>& property = named(properties, key, key);
    property.set(layer, checked(property));
  }
}

}  // namespace
}  // namespace stagelight::c

using namespace stagelight;
using namespace stagelight::c;

stagelight_error* stagelight_layer_create(const char* id, stagelight_layer** layer) {
  return created(layer, [&] { return Layer{.id = id != nullptr ? id : ""}; });
}

stagelight_error* stagelight_layer_set_frame(stagelight_layer* layer,
                                             const stagelight_frame* frame) {
  return guarded(
      [&] { required(layer, "layer").value.source = frame != nullptr ? frame->value : Frame(); });
}

stagelight_error* stagelight_layer_set_group(stagelight_layer* layer,
                                             stagelight_layer* const* members, size_t count) {
  return guarded([&] { required(layer, "layer").value.source = Group{to_cpp(members, count)}; });
}

stagelight_error* stagelight_layer_add_effect(stagelight_layer* layer, const char* type) {
  return guarded([&] {
    const std::string_view name = &required(type, "type");
    const std::span<const EffectType> types = effect_types();
    required(layer, "layer").value.effects.push_back(named(types, name, name).defaults);
  });
}

stagelight_error* stagelight_layer_add_shader(stagelight_layer* layer, const char* path) {
  return guarded([&] {
    required(layer, "layer")
        .value.effects.emplace_back(ShaderEffect{Shader::read(path_of(&required(path, "path")))});
  });
}

stagelight_error* stagelight_layer_set_clock(stagelight_layer* layer, double seconds,
                                             double seconds_since_last_frame, int64_t frame) {
  return guarded([&] {
    for (Effect& effect : required(layer, "layer").value.effects) {
      if (auto* shader = std::get_if<ShaderEffect>(&effect))
        shader->clock = {seconds, seconds_since_last_frame, frame};
    }
  });
}

stagelight_error* stagelight_layer_set_numbers(stagelight_layer* layer, const char* key,
                                               const double* numbers, size_t count) {
  return guarded([&] {
    set(layer, key, [&](const Parameter& parameter) {
      return from_numbers(parameter, {&required(numbers, "numbers"), count});
    });
  });
}

stagelight_error* stagelight_layer_set_text(stagelight_layer* layer, const char* key,
                                            const char* text) {
  return guarded([&] {
    set(layer, key,
        [&](const Parameter& parameter) { return from_text(parameter, &required(text, "text")); });
  });
}

stagelight_error* stagelight_layer_set_input(stagelight_layer* layer, const char* key,
                                             const stagelight_layer* input) {
  return guarded([&] {
    const std::optional<EffectKey> within =
        effect_key(required(layer, "layer").value, &required(key, "key"));
    if (!within) refuse(key, "must be written as in effects.0.mask");
    named(type_of(within->effect).inputs, within->name, key)
        .set(within->effect, std::make_shared<const Layer>(required(input, "input").value));
  });
}

void stagelight_layer_destroy(stagelight_layer* layer) { delete layer; }
