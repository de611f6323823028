#pragma once

#include "timeline/mixer.hpp"
#include "timeline/pictures.hpp"

namespace stagelight {

struct Timeline::State {
  timeline::Model model;
  Canvas canvas;
  timeline::Pictures pictures;
  timeline::Mixer mixer{};
  timeline::Mixer mixer_for_shaders{};  ///< It runs on the pictures' thread.
};

}  // namespace stagelight
