#include "vulkan/lane.hpp"

#include <utility>

namespace stagelight::vulkan {
namespace {

vk::raii::Semaphore make_timeline(const Context& context) {
  const vk::SemaphoreTypeCreateInfo type{.semaphoreType = vk::SemaphoreType::eTimeline};
  return context.device.createSemaphore({.pNext = &type});
}

}  // namespace

bool Milestone::is_reached() const {
  return value_ == 0 || timeline_->semaphore.getCounterValue() >= value_;
}

void Milestone::wait() const {
  if (value_ != 0) timeline_->context->await(*timeline_->semaphore, value_);
}

Lane::Lane(const std::shared_ptr<const Context>& context, const Queue& queue, int slots)
    : queue_(queue),
      timeline_(std::make_shared<const Milestone::Timeline>(
          Milestone::Timeline{context, make_timeline(*context)})),
      pool_(context->device, {.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                              .queueFamilyIndex = queue.family}),
      buffers_(context->device.allocateCommandBuffers(
          {.commandPool = *pool_, .commandBufferCount = static_cast<std::uint32_t>(slots)})) {}

const vk::raii::CommandBuffer& Lane::commands(int slot) {
  if (open_ == nullptr) {
    buffers_[slot].begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    open_ = &buffers_[slot];
  }
  return *open_;
}

Milestone Lane::submit(const Milestone& after) {
  if (open_ == nullptr) return {timeline_, submitted_};
  open_->end();
  const vk::CommandBuffer commands = **std::exchange(open_, nullptr);
  const std::uint32_t waits = after.value_ == 0 ? 0 : 1;
  const std::uint64_t next = submitted_ + 1;
  const vk::TimelineSemaphoreSubmitInfo values{.waitSemaphoreValueCount = waits,
                                               .pWaitSemaphoreValues = &after.value_,
                                               .signalSemaphoreValueCount = 1,
                                               .pSignalSemaphoreValues = &next};
  const vk::PipelineStageFlags stages = vk::PipelineStageFlagBits::eAllCommands;
  queue_.queue.submit(
      vk::SubmitInfo{.pNext = &values,
                     .waitSemaphoreCount = waits,
                     .pWaitSemaphores = waits == 0 ? nullptr : &*after.timeline_->semaphore,
                     .pWaitDstStageMask = &stages,
                     .commandBufferCount = 1,
                     .pCommandBuffers = &commands,
                     .signalSemaphoreCount = 1,
                     .pSignalSemaphores = &*timeline_->semaphore});
  return {timeline_, submitted_ = next};
}

void Lane::abandon() {
  if (open_ != nullptr) std::exchange(open_, nullptr)->reset();
}

}  // namespace stagelight::vulkan
