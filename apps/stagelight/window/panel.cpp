#include "panel.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stagelight::app {
namespace {

using Control = Controls::Control;

constexpr ImGuiWindowFlags notice = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs |
                                    ImGuiWindowFlags_AlwaysAutoResize |
                                    ImGuiWindowFlags_NoFocusOnAppearing;

void text(std::string_view words) {
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
}

/// A slider for a small range, and otherwise fields to drag. Ctrl-click types into either.
bool edit_numbers(const Parameter& parameter, std::span<double> numbers) {
  const bool is_whole =
      parameter.type == ParameterType::integer || parameter.type == ParameterType::quarter_turns;
  const char* format = is_whole ? "%.0f" : numbers.size() > 1 ? "%.4g" : "%.3f";
  const char* label = parameter.name.c_str();
  const int count = static_cast<int>(numbers.size());
  const bool is_fraction = parameter.type == ParameterType::scale ||
                           parameter.type == ParameterType::vec3 || parameter.name == "anchor" ||
                           parameter.name == "pivot";
  const float speed = is_fraction ? 0.01F : 0.25F;
  return parameter.max - parameter.min <= 20
             ? ImGui::SliderScalarN(label, ImGuiDataType_Double, numbers.data(), count,
                                    &parameter.min, &parameter.max, format,
                                    ImGuiSliderFlags_AlwaysClamp)
             : ImGui::DragScalarN(label, ImGuiDataType_Double, numbers.data(), count, speed,
                                  &parameter.min, &parameter.max, format,
                                  ImGuiSliderFlags_AlwaysClamp);
}

bool edit_choice(const std::string& label, const std::vector<std::string>& choices,
                 std::string& chosen) {
  if (!ImGui::BeginCombo(label.c_str(), chosen.c_str())) return false;
  const std::string before = chosen;
  for (const std::string& choice : choices) {
    if (ImGui::Selectable(choice.c_str(), choice == before)) chosen = choice;
  }
  ImGui::EndCombo();
  return chosen != before;
}

/// Something to start from, for a value that was automatic.
ParameterValue first_value(const Parameter& parameter) {
  const auto within = [&](double number) {
    return std::clamp(number, parameter.min, parameter.max);
  };
  switch (parameter.type) {
    case ParameterType::color:
      return Color{0, 1, 0};
    case ParameterType::rect:
      return Rect{0, 0, 640, 360};
    case ParameterType::pair:
      return Vec2{within(0.5), within(0.5)};
    case ParameterType::scale:
      return Vec2{within(100), within(100)};
    default:
      return within(2);
  }
}

/// Shows a value's widget, and tells whether it has changed the value.
struct Editor {
  const Parameter& parameter;

  bool operator()(std::monostate) const { return label_only("auto"); }
  bool operator()(LookupTable&) const { return label_only("a .cube file"); }
  bool operator()(bool& flag) const { return ImGui::Checkbox(parameter.name.c_str(), &flag); }
  bool operator()(Vec2& pair) const { return fields(pair.x, pair.y); }
  bool operator()(Rect& box) const { return fields(box.x, box.y, box.width, box.height); }

  bool operator()(double& number) const {
    if (parameter.type != ParameterType::quarter_turns) return fields(number);
    std::string degrees = fmt::format("{}", number);
    if (!edit_choice(parameter.name, {"0", "90", "180", "270"}, degrees)) return false;
    number = std::stod(degrees);
    return true;
  }

  /// Each side keeps its unit, but an automatic one that is dragged becomes pixels.
  bool operator()(Lengths& lengths) const {
    const bool is_changed = fields(lengths.x.value, lengths.y.value);
    for (Length* side : {&lengths.x, &lengths.y}) {
      if (side->unit == auto_length.unit && side->value != 0) side->unit = Length::Unit::pixels;
    }
    if (lengths.x.unit == Length::Unit::percent) {
      ImGui::SameLine();
      text("%");
    }
    return is_changed;
  }

  bool operator()(Color& color) const {
    const auto narrow = [](double channel) { return static_cast<float>(channel); };
    std::array channels{narrow(color.r), narrow(color.g), narrow(color.b), narrow(color.a)};
    if (!ImGui::ColorEdit4(parameter.name.c_str(), channels.data(), ImGuiColorEditFlags_DisplayHex))
      return false;
    color = {channels[0], channels[1], channels[2], channels[3]};
    return true;
  }

  bool operator()(std::string& words) const {
    if (parameter.type == ParameterType::choice)
      return edit_choice(parameter.name, parameter.choices, words);
    words.resize(words.size() + 256);
    const bool is_changed = ImGui::InputText(parameter.name.c_str(), words.data(), words.size());
    words.resize(words.find('\0'));
    return is_changed;
  }

  bool operator()(NumberList& numbers) const {
    bool is_changed = false;
    for (std::size_t first = 0; first < numbers.size(); first += 4) {
      ImGui::PushID(static_cast<int>(first));
      const auto row =
          std::span(numbers).subspan(first, std::min<std::size_t>(4, numbers.size() - first));
      is_changed = edit_numbers(parameter, row) || is_changed;
      ImGui::PopID();
    }
    return is_changed;
  }

 private:
  template <class... Number>
  [[nodiscard]] bool fields(Number&... number) const {
    std::array numbers{number...};
    const bool is_changed = edit_numbers(parameter, numbers);
    std::size_t index = 0;
    ((number = numbers[index++]), ...);
    return is_changed;
  }

  [[nodiscard]] bool label_only(const char* words) const {
    ImGui::LabelText(parameter.name.c_str(), "%s", words);
    return false;
  }
};

std::optional<ParameterValue> edit(const Control& control) {
  const Parameter& parameter = control.parameter;
  ParameterValue value = control.value;
  ImGui::PushID(control.path.c_str());
  bool is_changed = false;
  if (parameter.is_optional) {
    const bool is_automatic = std::holds_alternative<std::monostate>(value);
    is_changed = ImGui::SmallButton(is_automatic ? "set " : "auto");
    if (is_changed) value = is_automatic ? first_value(parameter) : ParameterValue();
    ImGui::SameLine();
  }
  is_changed = std::visit(Editor{parameter}, value) || is_changed;
  if (ImGui::IsItemHovered() && !ImGui::IsAnyMouseDown() && !parameter.description.empty())
    ImGui::SetTooltip("%s", parameter.description.c_str());
  ImGui::PopID();
  return is_changed ? std::optional(value) : std::nullopt;
}

void declare_stats(const LiveStats& stats) {
  text(fmt::format("{:.1f} s   {:.1f} ms a frame   {} late", stats.seconds, stats.frame_ms,
                   stats.late_frames));
  const auto state = [](bool is_connected) { return is_connected ? "on" : "NOT CONNECTED"; };
  for (const auto& source : stats.sources)
    text(fmt::format("{}: {}", source.name, state(source.is_connected)));
  for (const auto& output : stats.outputs) {
    text(fmt::format("{}: {}, {} dropped", output.name, state(output.is_connected),
                     output.dropped_frames));
  }
}

void declare_layers(Tuner& tuner) {
  if (!ImGui::CollapsingHeader("layers, front to back", ImGuiTreeNodeFlags_DefaultOpen)) return;
  for (auto group = tuner.controls().rbegin(); group != tuner.controls().rend(); ++group) {
    if (group->kind == "layer" &&
        ImGui::Selectable(group->layer.c_str(), group->layer == tuner.selected()))
      tuner.select(group->layer);
  }
}

}  // namespace

void declare_panel(Tuner& tuner, Modes& modes, const LiveStats& stats) {
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({window.x, 0}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({std::min(26 * ImGui::GetFontSize(), window.x), window.y});
  ImGui::Begin("panel", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PushItemWidth(-8 * ImGui::GetFontSize());
  modes.wants_to_save = ImGui::Button("Save") || modes.wants_to_save;
  ImGui::SameLine();
  ImGui::Checkbox("Matte", &modes.shows_matte);
  if (tuner.key_control("color") != nullptr) {
    ImGui::SameLine();
    ImGui::Checkbox("Pick the key's colour", &modes.is_picking);
  }
  declare_stats(stats);
  declare_layers(tuner);

  std::vector<std::pair<std::string, ParameterValue>> changes;
  for (const Controls& group : tuner.controls()) {
    if (group.layer != tuner.selected() || group.controls.empty()) continue;
    ImGui::PushID(group.controls.front().path.c_str());
    const int flags = group.kind == "layer" ? 0 : ImGuiTreeNodeFlags_DefaultOpen;
    if (ImGui::CollapsingHeader(group.kind.c_str(), flags)) {
      for (const Control& control : group.controls) {
        if (auto value = edit(control)) changes.emplace_back(control.path, std::move(*value));
      }
    }
    ImGui::PopID();
  }
  ImGui::PopItemWidth();
  ImGui::End();
  if (!changes.empty()) tuner.set(changes);
}

void declare_help() {
  const float margin = ImGui::GetFontSize();
  ImGui::SetNextWindowPos({margin, margin});
  ImGui::Begin("help", nullptr, notice);
  text(
      "Up, Down     the key's threshold; with Shift, by 0.1\n"
      "M            the matte\n"
      "E            pick the key's colour with a click\n"
      "Space        pause\n"
      "Left, Right  seek 5 s; with Shift, one frame\n"
      "Drag, wheel  orbit and zoom a relief or a mesh\n"
      "P            its next primitive\n"
      "Tab          the panel\n"
      "Ctrl-S       save a tuned copy of the scene\n"
      "F            full screen\n"
      "H            these keys\n"
      "Q            quit");
  ImGui::End();
}

void declare_messages(std::string_view mistake, std::string_view message) {
  if (mistake.empty() && message.empty()) return;
  const ImVec2 window = ImGui::GetIO().DisplaySize;
  const float margin = ImGui::GetFontSize();
  ImGui::SetNextWindowPos({margin, window.y - margin}, ImGuiCond_Always, {0, 1});
  ImGui::Begin("messages", nullptr, notice);
  ImGui::PushTextWrapPos(window.x - 3 * margin);
  ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 130, 120, 255));
  if (!mistake.empty()) text(mistake);
  ImGui::PopStyleColor();
  if (!message.empty()) text(message);
  ImGui::PopTextWrapPos();
  ImGui::End();
}

}  // namespace stagelight::app
