#pragma once

#include "plan/engine.hpp"
#include "plan/planner.hpp"

namespace stagelight {
namespace plan {

/// Freeing what a stuck device still uses would hang or crash.
struct DeleteOnceSettled {
  void operator()(plan::Engine* engine) const {
    if (engine->settle()) delete engine;
  }
};
using EnginePointer = std::unique_ptr<plan::Engine, DeleteOnceSettled>;

}  // namespace plan

struct Renderer::State {
  std::shared_ptr<detail::Job> submit(std::shared_ptr<const plan::Graph> graph);

  RendererOptions options;
  plan::EnginePointer engine;
  plan::EnginePointer stand_in{};  ///< For the frames that the CPU cannot make.
  plan::Memory memory{};
};

}  // namespace stagelight
