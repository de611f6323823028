#pragma once

#include <deque>
#include <functional>

#include "vulkan/lane.hpp"
#include "vulkan/memory.hpp"

namespace stagelight::vulkan {

/// Work on the compute queue between two frames, with a barrier on either side.
struct Errand {
  SemaphoreValue wait{};
  std::function<void(const vk::raii::CommandBuffer&)> record{};
  SemaphoreValue signal{};
  Frame copied{};  ///< What it copies to or from an image: kept until it is done, and counted.
};

class Errands {
 public:
  explicit Errands(const std::shared_ptr<const Context>& context)
      : lane(context, context->compute, most) {}

  Milestone run(const Errand& errand) {
    if (std::ssize(running_) == most) running_.front().end.wait();
    forget_finished();
    index_ = (index_ + 1) % most;
    const vk::raii::CommandBuffer& commands = lane.commands(index_);
    take_turn(commands, Turn::ours);
    if (errand.record) errand.record(commands);
    take_turn(commands, Turn::theirs);
    running_.push_back({lane.submit_between(errand.wait, errand.signal), errand.copied});
    return running_.back().end;
  }

  void forget_finished() {
    while (!running_.empty() && running_.front().end.is_reached()) running_.pop_front();
  }

  Lane lane;

 private:
  /// Past this many unfinished ones, the next waits for the oldest.
  static constexpr int most = 256;

  struct Running {
    Milestone end;
    Frame copied;
  };

  std::deque<Running> running_;
  int index_ = 0;
};

}  // namespace stagelight::vulkan
