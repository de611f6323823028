#pragma once

#include "timeline/model.hpp"

namespace stagelight::timeline {

/// Measures the screen for each chroma key, once, so that no frame depends on where a render
/// starts. A key that has neither a screen nor a colour is dropped, with a warning.
void find_screens(Model& model, const Findings& earlier, const Log& log);

}  // namespace stagelight::timeline
