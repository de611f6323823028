#pragma once

#include "plan/engine.hpp"

namespace stagelight::cpu {

Device describe_device(int threads);
std::unique_ptr<plan::Engine> make_engine(const RendererOptions& options);

}  // namespace stagelight::cpu
