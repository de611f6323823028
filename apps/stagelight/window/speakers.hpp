#pragma once

#include <SDL.h>

#include <atomic>
#include <chrono>
#include <span>

#include "stagelight/error.hpp"

namespace stagelight::app {

/// Plays a show's sound a short, steady time after it falls due. It must not outlive the Display.
class Speakers {
 public:
  /// Tries once, and warns if there are none.
  void open(const Log& log);

  /// How long after it falls due a sound is heard, less the time that drawing a picture takes.
  [[nodiscard]] std::chrono::milliseconds lag() const {
    return std::chrono::milliseconds(device_ != 0 ? 60 : 0);
  }

  /// From any thread. Until `open`, the sound goes nowhere.
  void play(std::span<const float> samples);

 private:
  bool has_tried_ = false;
  std::atomic<SDL_AudioDeviceID> device_ = 0;
  double queued_on_average_ = 0;  ///< Samples.
};

}  // namespace stagelight::app
