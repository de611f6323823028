#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>

#include "stagelight/frame_rate.hpp"

namespace stagelight::media {

/// A frame of every common rate (the NTSC ones too), a quarter of one, a millisecond and a sample
/// at 44.1 or 48 kHz are all whole numbers of these ticks, so ties between times are exact.
inline constexpr int ticks_per_second = 705'600'000;
using Time = std::chrono::duration<std::int64_t, std::ratio<1, ticks_per_second>>;

/// Sums of 32 nested times of this length stay far from overflow.
inline constexpr double longest_seconds = 1e7;

inline Time from_seconds(double seconds) { return Time{std::llround(seconds * ticks_per_second)}; }
inline double to_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

Time frame_time(std::int64_t frame, FrameRate rate);

/// Both round to the nearest.
std::int64_t to_frames(Time time, FrameRate rate);
std::int64_t to_samples(Time time);

Time sample_time(std::int64_t sample);

}  // namespace stagelight::media
