#include "tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace stagelight::app {
namespace {

using Control = Controls::Control;

bool is_key(const Controls& group) {
  return group.kind == "chroma_key" || group.kind == "color_key" || group.kind == "luma_key";
}

bool is_solid(const Controls& group) {
  return group.kind == "relief" || group.kind == "mesh" || group.kind == "view";
}

const Control* find(const Controls& group, std::string_view name) {
  const auto found = std::ranges::find_if(
      group.controls, [&](const Control& control) { return control.parameter.name == name; });
  return found != group.controls.end() ? &*found : nullptr;
}

/// Within its range, and without the digits that sums of steps leave behind.
double tidy(const Control& control, double value) {
  return std::clamp(std::round(value * 1e4) / 1e4, control.parameter.min, control.parameter.max);
}

double number_of(const Control& control) { return std::get<double>(control.value); }

}  // namespace

void Tuner::refresh() {
  controls_ = show_.controls();
  if (std::ranges::count(controls_, selected_, &Controls::layer) > 0) return;
  selected_.clear();
  int best = 0;
  for (const Controls& group : controls_) {
    const int rank = is_key(group) ? 2 : is_solid(group) ? 1 : 0;
    if (rank >= best) selected_ = group.layer;
    best = std::max(best, rank);
  }
}

const Control* Tuner::key_control(std::string_view name) const {
  for (const Controls& group : controls_) {
    if (group.layer == selected_ && is_key(group) && find(group, name)) return find(group, name);
  }
  return nullptr;
}

const Controls* Tuner::solid_with(std::string_view name) const {
  const Controls* found = nullptr;
  for (const Controls& group : controls_) {
    if (!is_solid(group) || find(group, name) == nullptr) continue;
    if (group.layer == selected_) return &group;
    found = &group;
  }
  return found;
}

bool Tuner::set(const std::vector<std::pair<std::string, ParameterValue>>& values) {
  try {
    show_.change([&](SceneFile& file) {
      for (const auto& [path, value] : values) file.set_value(path, value);
    });
  } catch (const Error& error) {
    say(error.what());
    return false;
  }
  refresh();
  return true;
}

void Tuner::nudge_threshold(double step) {
  const Control* threshold = key_control("threshold");
  if (threshold == nullptr) return say(selected_ + " has no key");
  const double value = tidy(*threshold, number_of(*threshold) + step);
  if (set({{threshold->path, value}})) say(fmt::format("{}: threshold {:.2f}", selected_, value));
}

void Tuner::orbit(Vec2 degrees) {
  refresh();
  const Controls* camera = solid_with("yaw");
  if (camera == nullptr) return;
  const Control& yaw = *find(*camera, "yaw");
  const Control& pitch = *find(*camera, "pitch");
  set({{yaw.path, tidy(yaw, std::remainder(number_of(yaw) + degrees.x, 360))},
       {pitch.path, tidy(pitch, std::clamp(number_of(pitch) + degrees.y, -89.0, 89.0))}});
}

void Tuner::zoom(double factor) {
  refresh();
  const Controls* camera = solid_with("yaw");
  if (camera == nullptr) return;
  if (const Control* distance = find(*camera, "distance")) {
    set({{distance->path, tidy(*distance, number_of(*distance) / factor)}});
    return;
  }
  const Control& eye = *find(*camera, "eye");
  const auto& target = std::get<NumberList>(find(*camera, "target")->value);
  auto place = std::get<NumberList>(eye.value);
  for (std::size_t axis = 0; axis < place.size(); ++axis)
    place[axis] = tidy(eye, std::lerp(target[axis], place[axis], 1 / factor));
  set({{eye.path, place}});
}

void Tuner::next_primitive() {
  const Controls* solid = solid_with("primitive");
  if (solid == nullptr) return say("there is no relief or mesh");
  const Control& primitive = *find(*solid, "primitive");
  const std::vector<std::string>& choices = primitive.parameter.choices;
  const std::size_t index =
      std::ranges::find(choices, std::get<std::string>(primitive.value)) - choices.begin();
  // One that the number of vertices does not suit is passed over.
  for (std::size_t step = 1; step < choices.size(); ++step) {
    const std::string next = choices[(index + step) % choices.size()];
    const std::string message = solid->layer + ": " + next;
    if (set({{primitive.path, next}})) return say(message);
  }
}

void Tuner::say(std::string message) {
  message_ = std::move(message);
  said_at_ = std::chrono::steady_clock::now();
}

std::string_view Tuner::message() const {
  const bool is_recent = std::chrono::steady_clock::now() - said_at_ < std::chrono::seconds(3);
  return is_recent ? std::string_view(message_) : "";
}

}  // namespace stagelight::app
