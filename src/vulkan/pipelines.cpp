#include "vulkan/pipelines.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>

namespace stagelight::vulkan {
namespace {

constexpr std::uint32_t resample_code[] =
#include "resample.spv.inc"
    ;
constexpr std::uint32_t warp_code[] =
#include "warp.spv.inc"
    ;
constexpr std::uint32_t composite_code[] =
#include "composite.spv.inc"
    ;

/// In the order of Shader.
constexpr std::array<std::span<const std::uint32_t>, 3> shader_code{resample_code, warp_code, composite_code};

std::filesystem::path user_cache_directory() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "stagelight"}, {"LOCALAPPDATA", "stagelight"}, {"HOME", ".cache/stagelight"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return std::filesystem::path(folder) / below;
  }
  return {};
}

}  // namespace

void barrier(const vk::raii::CommandBuffer& commands, vk::PipelineStageFlags from, vk::AccessFlags written,
             vk::PipelineStageFlags to, vk::AccessFlags accessed) {
  commands.pipelineBarrier(from, to, {}, vk::MemoryBarrier{.srcAccessMask = written, .dstAccessMask = accessed}, {}, {});
}

Pipelines::Pipelines(const Context& context, const std::optional<std::filesystem::path>& cache_directory) : context_(context) {
  const std::filesystem::path folder = cache_directory.value_or(user_cache_directory());
  std::vector<char> saved;
  // Mesa's software driver caches nothing.
  if (!folder.empty() && !context.description.is_software) {
    // A driver ignores data from another version of itself, by the header that Vulkan prescribes.
    const vk::PhysicalDeviceProperties properties = context.physical.getProperties();
    cache_file_ = folder / fmt::format("pipelines-{:04x}-{:04x}", properties.vendorID, properties.deviceID);
    std::ifstream file(cache_file_, std::ios::binary);
    saved.assign(std::istreambuf_iterator<char>(file), {});
  }
  saved_bytes_ = saved.size();
  cache_ = context.device.createPipelineCache({.initialDataSize = saved.size(), .pInitialData = saved.data()});
  const vk::PushConstantRange push{vk::ShaderStageFlagBits::eCompute, 0, sizeof(PushConstants)};
  layout_ = context.device.createPipelineLayout({.pushConstantRangeCount = 1, .pPushConstantRanges = &push});
}

/// Failing only costs the next run some time.
void Pipelines::save_cache() {
  if (cache_file_.empty()) return;
  const std::vector<std::uint8_t> data = cache_.getData();
  if (data.size() == std::exchange(saved_bytes_, data.size())) return;
  // Renamed into place, because half a cache can crash a driver.
  const std::filesystem::path partial = std::filesystem::path(cache_file_) += fmt::format(".{:x}", std::random_device{}());
  std::error_code ignored;
  std::filesystem::create_directories(cache_file_.parent_path(), ignored);
  std::ofstream file(partial, std::ios::binary);
  file.write(reinterpret_cast<const char*>(data.data()), std::ssize(data));
  file.close();
  if (file) std::filesystem::rename(partial, cache_file_, ignored);
  std::filesystem::remove(partial, ignored);
}

vk::Pipeline Pipelines::pipeline(const Variant& variant) {
  if (const auto found = pipelines_.find(variant); found != pipelines_.end()) return *found->second;
  const std::span code = shader_code[static_cast<std::size_t>(variant.shader)];
  const vk::raii::ShaderModule shader = context_.device.createShaderModule({.codeSize = code.size_bytes(), .pCode = code.data()});
  constexpr std::array entries{vk::SpecializationMapEntry{0, 0, 4}, vk::SpecializationMapEntry{1, 4, 4}};
  const vk::SpecializationInfo constants{entries.size(), entries.data(), sizeof variant.constants, variant.constants.data()};
  vk::raii::Pipeline made = context_.device.createComputePipeline(
      cache_, {.stage = {.stage = vk::ShaderStageFlagBits::eCompute, .module = *shader, .pName = "main", .pSpecializationInfo = &constants},
               .layout = *layout_});
  save_cache();
  return *pipelines_.emplace(variant, std::move(made)).first->second;
}

void Pipelines::record(const vk::raii::CommandBuffer& commands, std::span<const Dispatch> dispatches) {
  constexpr auto stage = vk::PipelineStageFlagBits::eComputeShader;
  const Variant* bound = nullptr;
  for (const Dispatch& dispatch : dispatches) {
    if (dispatch.waits) {
      barrier(commands, stage, vk::AccessFlagBits::eShaderWrite, stage, vk::AccessFlagBits::eShaderRead | vk::AccessFlagBits::eShaderWrite);
    }
    if (bound == nullptr || *bound != dispatch.variant) commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline(dispatch.variant));
    bound = &dispatch.variant;
    commands.pushConstants<PushConstants>(*layout_, vk::ShaderStageFlagBits::eCompute, 0, dispatch.push);
    commands.dispatch(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
  }
}

}  // namespace stagelight::vulkan
