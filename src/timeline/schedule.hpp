#pragma once

#include "timeline/model.hpp"

namespace stagelight::timeline {

/// Probes the model's files, places its layers and keyframes in time, and settles the canvas.
/// `earlier` may be null.
Canvas schedule(Model& model, const TimelineOptions& options, const Model* earlier);

/// The source's description as the layer turns it.
FrameInfo oriented(FrameInfo info, int orientation);

}  // namespace stagelight::timeline
