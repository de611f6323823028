#pragma once

#include "plan/engine.hpp"

namespace stagelight::cpu {

DeviceInfo describe_device(int threads);
std::unique_ptr<plan::Engine> make_engine(const RendererOptions& options);

}  // namespace stagelight::cpu
