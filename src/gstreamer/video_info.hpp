#pragma once

// From GStreamer's descriptions of video to Stagelight's.

#include <gst/video/video.h>

#include "stagelight/plan.hpp"

namespace stagelight::gstreamer {

/// Every format that passes through as it is. The caller owns the result.
GstCaps* supported_caps();

/// SDR primaries count as BT.709, so that they pass through unconverted.
FrameInfo frame_info_of(const GstVideoInfo& video, const GstCaps* caps);

Output output_for(const FrameInfo& info);

}  // namespace stagelight::gstreamer
