// From a scene's JSON to its model, by the tables of the registry and of keys.hpp.

#include <fmt/format.h>

#include <map>
#include <set>

#include "stagelight/limits.hpp"
#include "timeline/document.hpp"
#include "timeline/model.hpp"
#include "timeline/place.hpp"

namespace stagelight::timeline {
namespace {

namespace fs = std::filesystem;

enum class Role { layer, in_sequence };

std::string read_text(const Json& json, const std::string& place) {
  return std::get<std::string>(read_value(json, {.type = ValueType::text}, place));
}

template <class Owner>
void add_names(std::span<const Property<Owner>> properties, std::vector<std::string>& names) {
  for (const Parameter& parameter : properties) names.push_back(parameter.name);
}

/// The keys that only layers of one source take.
std::vector<std::string> keys_of_source(std::string_view source) {
  std::vector<std::string> names;
  if (source == "file") names = {"options", "color_tags"};
  if (source == "file") add_names(file_properties(), names);
  if (source == "text") add_names(text_properties(), names);
  if (source == "shape") add_names(shape_properties(), names);
  if (source == "subtitles") add_names(subtitle_properties(), names);
  return names;
}

/// The one source key of a layer, after refusing keys that belong to another kind of source.
std::string source_of(const Json& json, const std::string& place) {
  std::vector<std::string> given;
  for (const char* key : source_keys) {
    if (json.contains(key) && !json[key].is_null()) given.emplace_back(key);
  }
  if (given.size() > 1) {
    fail(place,
         fmt::format(
             R"(has both "{}" and "{}", but a layer has one source{})", given[0], given[1],
             given[0] == "color" ? R"(; text and shapes take their colour from "fill")" : ""));
  }
  if (given.empty()) return {};
  const std::vector<std::string> own = keys_of_source(given[0]);
  for (const char* other : source_keys) {
    for (const std::string& key : keys_of_source(other)) {
      if (json.contains(key) && std::ranges::find(own, key) == own.end()) {
        fail(place, fmt::format(R"("{}" is a key of "{}" layers, and this is a "{}" layer)", key,
                                other, given[0]));
      }
    }
  }
  return given[0];
}

class Reader {
 public:
  Reader(const SceneFile::Document& document, const Log& log) : document_(document), log_(log) {}

  Model read() {
    model_.name = document_.name;
    model_.first_for_defaults = document_.has_backdrop ? 1 : 0;
    if (document_.file) model_.inputs.push_back(*document_.file);
    Object scene(document_.json, "");
    if (const Json* version = scene.find("version");
        version != nullptr && *version != scene_version) {
      fail("version",
           fmt::format("is {}, but this Stagelight reads version {}", excerpt(*version),
                       scene_version),
           ErrorCode::unsupported);
    }
    scene.find("$schema");
    scene.find("layers");
    const Json* canvas = scene.find("canvas");
    scene.finish();
    if (canvas != nullptr) read_canvas(Object(*canvas, "canvas"));
    model_.layers = read_layers(scene.require("layers"), "layers", Role::layer, 0);
    return std::move(model_);
  }

 private:
  template <class Owner>
  void read_keys(Object& object, std::span<const Property<Owner>> properties, Owner& fixed,
                 std::vector<Track>* tracks = nullptr) {
    for (const Property<Owner>& property : properties) {
      const bool is_table = property.type == ValueType::lookup_table;
      const Json* json = object.find(property.name);
      if (json == nullptr) continue;
      const std::string place = object.place_of(property.name);
      if (is_table) {
        property.set(fixed, read_table(*json, place));
      } else if (!json->is_object()) {
        property.set(fixed, read_value(*json, property, place));
      } else if (tracks != nullptr && can_animate(property)) {
        tracks->push_back(read_track(*json, property, place));
      } else {
        fail(place, "takes one plain value, and cannot be animated");
      }
    }
  }

  template <class Owner>
  Animated<Owner> read_animated(Object& object, std::span<const Property<Owner>> properties,
                                Owner defaults = {}) {
    Animated<Owner> animated{.fixed = std::move(defaults)};
    read_keys(object, properties, animated.fixed, &animated.tracks);
    return animated;
  }

  template <class Owner>
  Owner read_object(const Json& json, const std::string& place,
                    std::span<const Property<Owner>> properties) {
    Object object(json, place);
    Owner owner{};
    read_keys(object, properties, owner);
    object.finish();
    return owner;
  }

  fs::path read_path(const Json& json, const std::string& place) {
    const std::string text = read_text(json, place);
    if (text.empty() || text.find('\0') != std::string::npos) fail(place, "must name a file");
    return model_.inputs.emplace_back(document_.folder / text);
  }

  LookupTable read_table(const Json& json, const std::string& place) {
    const fs::path path = read_path(json, place);
    if (!tables_.contains(path)) {
      tables_[path] = at_place(place, [&] { return LookupTable::read_cube(path); });
    }
    return tables_[path];
  }

  void read_canvas(Object canvas) {
    model_.canvas = read_animated(canvas, canvas_properties());
    for (const Track& track : model_.canvas.tracks) {
      if (track.parameter->type != ValueType::color) fail(track.place, "cannot be animated");
    }
    if (const Json* fps = canvas.find("fps"); fps != nullptr && *fps != "auto") {
      model_.fps = parse_frame_rate(fps->is_string() ? fps->get<std::string>() : excerpt(*fps));
      if (!model_.fps) {
        fail("canvas.fps",
             R"(must be a number or a fraction such as "30000/1001", from 0.001 to 1000, not )" +
                 excerpt(*fps));
      }
    }
    canvas.finish();
    const CanvasKeys& keys = model_.canvas.fixed;
    if (keys.duration) model_.duration = media::from_seconds(*keys.duration);
    if (!keys.size) return;
    const auto [width, height] = *keys.size;
    if (std::max(width, height) > limits::pixels_per_side) {
      fail("canvas.size",
           fmt::format("{}x{} is past the limit of {} pixels a side", width, height,
                       limits::pixels_per_side),
           ErrorCode::limit_exceeded);
    }
    if (width != std::floor(width) || height != std::floor(height))
      fail("canvas.size", "must be whole pixels");
    model_.size = Size{static_cast<int>(width), static_cast<int>(height)};
  }

  std::vector<Node> read_layers(const Json& json, const std::string& place, Role role, int depth) {
    if (!json.is_array()) fail(place, "must be a list of layers in brackets, not " + excerpt(json));
    std::vector<Node> nodes;
    for (const Json& layer : json) {
      nodes.push_back(read_layer(layer, fmt::format("{}[{}]", place, nodes.size()), role, depth));
    }
    return nodes;
  }

  void count_layer(const std::string& place, int depth) {
    check_layer_count(++layer_count_);
    if (depth > limits::nesting) {
      fail(place.substr(0, place.find('.')),
           fmt::format("is past the limit of {} levels of nesting", limits::nesting),
           ErrorCode::limit_exceeded);
    }
  }

  Node read_layer(const Json& json, const std::string& place, Role role, int depth) {
    count_layer(place, depth);
    Object object(json, place);
    Layer defaults;
    if (const Json* id = object.find("id")) {
      defaults.id = read_text(*id, object.place_of("id"));
      if (defaults.id.empty() || defaults.id == "canvas")
        fail(object.place_of("id"), "cannot be " + excerpt(*id));
      if (!ids_.insert(defaults.id).second) fail(place, "another layer has the id " + excerpt(*id));
      object.rename(defaults.id);
    }
    Node node{.place = object.place()};
    const std::string source = source_of(json, node.place);
    for (const char* key : source_keys) {
      object.find(key);
      if (!source.empty()) continue;
      // Then what is wrong is the missing source, and not the keys that would go with it.
      for (const std::string& name : keys_of_source(key)) object.find(name);
    }
    if (source == "text") defaults.size = {auto_length, auto_length};
    node.layer = read_animated(object, layer_properties(), defaults);
    node.loudness = read_animated(object, loudness_properties());
    read_keys(object, timing_properties(), node.timing);
    if (const Json* transition = object.find("transition")) {
      const std::string here = object.place_of("transition");
      if (role != Role::in_sequence) fail(here, "only the layers of a \"sequence\" have one");
      node.transition = read_object(*transition, here, transition_properties());
    }
    if (const Json* effects = object.find("effects")) {
      node.effects = read_effects(*effects, object.place_of("effects"), depth);
    }
    if (!source.empty()) read_source(object, source, node, depth);
    object.finish();
    if (source.empty())
      fail(node.place, fmt::format("needs a source: one of {}", fmt::join(source_keys, ", ")));
    return node;
  }

  void read_source(Object& object, const std::string& key, Node& node, int depth) {
    const Json& json = object.require(key);
    const std::string place = object.place_of(key);
    if (key == "file") {
      node.source = read_file(object, read_path(json, place));
    } else if (key == "color") {
      node.source = read_animated(object, fill_properties());
    } else if (key == "text") {
      node.source = read_animated(object, text_properties());
    } else if (key == "shape") {
      node.source = read_animated(object, shape_properties());
    } else if (key == "subtitles") {
      const fs::path path = read_path(json, place);
      const auto open = [&] {
        return std::make_shared<SubtitlePainter>(path, log_at(log_, node.place));
      };
      node.source =
          SubtitleSource{at_place(place, open), read_animated(object, subtitle_properties())};
    } else {
      const Role role = key == "sequence" ? Role::in_sequence : Role::layer;
      node.source =
          GroupSource{read_layers(json, place, role, depth + 1), role == Role::in_sequence};
    }
  }

  FileSource read_file(Object& object, const fs::path& path) {
    FileKeys keys;
    read_keys(object, file_properties(), keys);
    FileSource source{
        .location = {path},
        .interpretation = {.deinterlace = keys.deinterlace,
                           .is_premultiplied = keys.alpha == StoredAlpha::premultiplied}};
    if (const Json* tags = object.find("color_tags")) {
      source.interpretation.tags =
          read_object(*tags, object.place_of("color_tags"), color_tag_properties());
    }
    if (const Json* json = object.find("options")) {
      const Object options(*json, object.place_of("options"));
      for (auto item = json->begin(); item != json->end(); ++item) {
        if (item->is_structured()) fail(options.place_of(item.key()), "must be text or a number");
        if (item->is_null()) continue;
        source.location.options[item.key()] =
            item->is_string() ? item->get<std::string>() : item->dump();
      }
    }
    return source;
  }

  std::vector<EffectNode> read_effects(const Json& json, const std::string& place, int depth) {
    if (!json.is_array())
      fail(place, R"(must be a list such as [{"type": "blur"}], not )" + excerpt(json));
    if (json.size() > limits::effects_per_layer) {
      fail(place, fmt::format("is past the limit of {} effects", limits::effects_per_layer),
           ErrorCode::limit_exceeded);
    }
    std::vector<EffectNode> effects;
    for (const Json& effect : json) {
      effects.push_back(
          read_effect(Object(effect, fmt::format("{}[{}]", place, effects.size())), depth));
    }
    return effects;
  }

  EffectNode read_effect(Object object, int depth) {
    const std::string name = read_text(object.require("type"), object.place_of("type"));
    const EffectType* type = find_effect_type(name);
    if (type == nullptr) {
      std::vector<std::string> names;
      for (const EffectType& known : effect_types()) names.push_back(known.name);
      fail(object.place(), unknown("effect", name, names));
    }
    EffectNode node{read_animated<Effect>(object, type->parameters, type->defaults), {}};
    if (!type->inputs.empty()) object.find("inputs");
    object.finish();
    for (const Parameter& parameter : type->parameters) {
      if (parameter.type == ValueType::lookup_table) object.require(parameter.name);
    }
    if (type->inputs.empty()) return node;
    Object inputs(object.require("inputs"), object.place_of("inputs"));
    for (const EffectInput& input : type->inputs) inputs.find(input.name);
    inputs.finish();
    for (const EffectInput& input : type->inputs) {
      node.inputs.push_back(read_layer(inputs.require(input.name), inputs.place_of(input.name),
                                       Role::layer, depth + 1));
    }
    return node;
  }

  const SceneFile::Document& document_;
  const Log& log_;
  Model model_;
  int layer_count_ = 0;
  std::set<std::string> ids_;
  std::map<fs::path, LookupTable> tables_;
};

}  // namespace

Model read_model(const SceneFile::Document& document, const Log& log) {
  return Reader(document, log).read();
}

Log log_at(const Log& log, std::string place) {
  if (!log) return {};
  return [log, place = std::move(place)](LogLevel level, std::string_view message) {
    log(level, fmt::format("{}: {}", place, message));
  };
}

}  // namespace stagelight::timeline
