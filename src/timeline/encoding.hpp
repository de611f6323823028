#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "media/channel.hpp"
#include "media/writer.hpp"
#include "timeline/model.hpp"

namespace stagelight::timeline {

/// Encodes on a thread of its own, which also mixes the sound and does all the writing.
class Encoding {
 public:
  Encoding(const media::OutputFormat& format, const Model& model, std::int64_t first_frame);

  /// Unless `finish` came first, the output is discarded.
  ~Encoding() { steps_.close(); }

  /// Both throw if encoding has failed.
  void add(PendingFrame picture);
  void add(media::CodedPicture picture);

  void finish();

 private:
  using Step = std::function<void(media::Writer&)>;

  void queue(Step step);
  void run(const media::OutputFormat& format, const Model& model, std::int64_t first_frame);

  media::Channel<Step> steps_{3};
  std::atomic<bool> is_complete_ = false;
  std::future<void> result_;  ///< Last, so that it waits for the thread before the rest goes.
};

}  // namespace stagelight::timeline
