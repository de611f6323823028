#include "timeline/playbacks.hpp"

#include <algorithm>

namespace stagelight::timeline {

Playbacks::Entry& Playbacks::find_or_start(const FileSource& source, Time time, Time reach) {
  if (!source.file->length) time = {};
  Entry* best = nullptr;
  for (Entry& entry : entries_) {
    const media::Playback& playback = *entry.playback;
    if (!playback.plays(*source.file, source.interpretation)) continue;
    const Time behind = time - playback.position();
    const bool can_serve =
        behind == Time{} || (!entry.is_used && behind > Time{} && behind <= reach);
    if (can_serve && (best == nullptr || playback.position() > best->playback->position()))
      best = &entry;
  }
  if (best != nullptr) return *best;
  return entries_.emplace_back(Entry{std::make_unique<media::Playback>(
      source.file, source.interpretation, time, hardware_.get())});
}

/// Past the usual distance between key frames, a seek beats decoding on. Under a deadline, the
/// frames on the way would show.
Time Playbacks::reach_in(const FileSource& source) const {
  return source.file->is_seekable ? Time(std::chrono::seconds(deadline_ ? 1 : 5)) : Time::max();
}

Frame Playbacks::frame_at(const FileSource& source, Time time) {
  Entry& entry = find_or_start(source, time, reach_in(source));
  entry.is_used = true;
  return entry.playback->frame_at(source.file->length ? time : Time{}, deadline_);
}

void Playbacks::expect(const FileSource& source, Time time, Time wait) {
  if (wait == Time{}) {
    find_or_start(source, time, reach_in(source));
  } else {
    expected_.push_back({&source, time, wait});
  }
}

void Playbacks::end_frame() {
  // Each holds a decoder and a few frames.
  constexpr std::size_t most_expected = 4;
  std::ranges::sort(expected_, {}, [](const Expected& e) {
    return std::pair(e.wait, reinterpret_cast<std::uintptr_t>(e.source));
  });
  expected_.resize(std::min(expected_.size(), most_expected));
  for (const Expected& expected : expected_)
    find_or_start(*expected.source, expected.time, {}).is_used = true;
  expected_.clear();
  deadline_.reset();
  std::erase_if(entries_, [](const Entry& entry) { return !entry.is_used; });
  for (Entry& entry : entries_) entry.is_used = false;
}

}  // namespace stagelight::timeline
