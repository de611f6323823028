#pragma once

#include <chrono>

#include "stagelight/live.hpp"

namespace stagelight::app {

/// What keys, the mouse and the panel do to a show, and what the window says about it.
class Tuner {
 public:
  using Control = Controls::Control;

  explicit Tuner(LiveShow& show) : show_(show) { refresh(); }

  /// Reads the show's values anew.
  void refresh();
  [[nodiscard]] const std::vector<Controls>& controls() const { return controls_; }

  /// At first the topmost layer with a key, else with a relief or a mesh, else the topmost.
  [[nodiscard]] const std::string& selected() const { return selected_; }
  void select(std::string layer) { selected_ = std::move(layer); }

  /// That of the selected layer's first key that has one; null if there is none.
  [[nodiscard]] const Control* key_control(std::string_view name) const;

  /// All at once. A refusal becomes the message, and gives false.
  bool set(const std::vector<std::pair<std::string, ParameterValue>>& values);

  void nudge_threshold(double step);

  // These go to the selected layer's relief or mesh, or else to the topmost.
  void orbit(Vec2 degrees);
  void zoom(double factor);
  void next_primitive();

  /// It shows for a few seconds.
  void say(std::string message);
  [[nodiscard]] std::string_view message() const;

 private:
  [[nodiscard]] const Controls* solid_with(std::string_view name) const;

  LiveShow& show_;
  std::vector<Controls> controls_;
  std::string selected_;
  std::string message_;
  std::chrono::steady_clock::time_point said_at_;
};

}  // namespace stagelight::app
