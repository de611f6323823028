#include "stagelight/renderer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu/engine.hpp"
#include "plan/planner.hpp"
#include "vulkan/engine.hpp"

namespace stagelight {
namespace {

std::unique_ptr<plan::Engine> make_engine(const RendererOptions& options) {
  if (options.threads < 0 || options.frames_in_flight < 1) {
    throw Error(ErrorCode::invalid_input,
                "a renderer needs 0 or more threads and at least 1 frame in flight");
  }
  if (options.backend == Backend::vulkan) return vulkan::make_engine(options);
  if (options.backend == Backend::automatic) {
    try {
      return vulkan::make_engine(options);
    } catch (const Error& error) {
      if (options.log) options.log(LogLevel::debug, fmt::format("using the CPU: {}", error.what()));
    }
  }
  return cpu::make_engine(options);
}

}  // namespace

std::string_view to_string(Backend backend) {
  if (backend == Backend::automatic) return "auto";
  return backend == Backend::vulkan ? "vulkan" : "cpu";
}

std::vector<Device> devices() {
  std::vector<Device> found = vulkan::list_devices();
  found.insert(std::ranges::find_if(found, &Device::is_software), cpu::describe_device(0));
  return found;
}

bool PendingFrame::is_ready() const { return job_->is_ready(); }

Frame PendingFrame::wait() const { return job_->wait(); }

struct Renderer::State {
  std::unique_ptr<plan::Engine> engine;
  plan::Memory memory{};
};

Renderer::Renderer(const RendererOptions& options)
    : state_(std::make_unique<State>(State{make_engine(options)})) {
  state_->memory.download = [engine = state_->engine.get()](const Frame& frame) {
    return engine->download(frame);
  };
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

PendingFrame Renderer::submit(const Scene& scene, const Output& output) {
  return PendingFrame(state_->engine->submit(
      std::make_shared<const plan::Graph>(plan::make_graph(scene, output, state_->memory))));
}

PendingFrame Renderer::submit(const Plan& plan) {
  return PendingFrame(state_->engine->submit(plan.graph_));
}

std::shared_ptr<std::byte> Renderer::lend(std::size_t bytes) const {
  return state_->engine->lend(bytes);
}

Frame Renderer::allocate(const FrameInfo& info) const {
  image::check(info);
  return image::packed_frame(info,
                             lend(image::Packing(image::layout_of(info.format), info.size).bytes));
}

Frame Renderer::upload(const Frame& frame) { return state_->engine->upload(frame); }

Frame Renderer::download(const Frame& frame) { return state_->engine->download(frame); }

const Device& Renderer::device() const { return state_->engine->device(); }

RendererCounters Renderer::counters() const { return state_->engine->counters(); }

}  // namespace stagelight
