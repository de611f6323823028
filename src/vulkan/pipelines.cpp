#include "vulkan/pipelines.hpp"

#include <fmt/core.h>

#include "effect/cache_file.hpp"

namespace stagelight::vulkan {
namespace {

constexpr std::uint32_t resample_code[] =
#include "resample.comp.spv.inc"
    ;
constexpr std::uint32_t warp_code[] =
#include "warp.comp.spv.inc"
    ;
constexpr std::uint32_t composite_code[] =
#include "composite.comp.spv.inc"
    ;

constexpr auto uniform_type = vk::DescriptorType::eUniformBufferDynamic;

/// In the order of Shader.
constexpr std::array<std::span<const std::uint32_t>, 3> shader_code{resample_code, warp_code,
                                                                    composite_code};

}  // namespace

void barrier(const vk::raii::CommandBuffer& commands, vk::PipelineStageFlags from,
             vk::AccessFlags written, vk::PipelineStageFlags to, vk::AccessFlags accessed) {
  commands.pipelineBarrier(
      from, to, {}, vk::MemoryBarrier{.srcAccessMask = written, .dstAccessMask = accessed}, {}, {});
}

Pipelines::Pipelines(const Context& context,
                     const std::optional<std::filesystem::path>& cache_directory, int slots)
    : context_(context) {
  const std::filesystem::path folder = effect::cache_folder(cache_directory);
  std::string saved;
  // Mesa's software driver caches nothing.
  if (!folder.empty() && !context.description.is_software) {
    // A driver ignores data from another version of itself, by the header that Vulkan prescribes.
    const vk::PhysicalDeviceProperties properties = context.physical.getProperties();
    cache_file_ =
        folder / fmt::format("pipelines-{:04x}-{:04x}", properties.vendorID, properties.deviceID);
    saved = effect::read_cache_file(cache_file_);
  }
  saved_bytes_ = saved.size();
  cache_ = context.device.createPipelineCache(
      {.initialDataSize = saved.size(), .pInitialData = saved.data()});
  const vk::PushConstantRange push{vk::ShaderStageFlagBits::eCompute, 0, sizeof(PushConstants)};
  const vk::DescriptorSetLayoutBinding binding{0, uniform_type, 1, push.stageFlags};
  set_layout_ =
      context.device.createDescriptorSetLayout({.bindingCount = 1, .pBindings = &binding});
  layout_ = context.device.createPipelineLayout({.setLayoutCount = 1,
                                                 .pSetLayouts = &*set_layout_,
                                                 .pushConstantRangeCount = 1,
                                                 .pPushConstantRanges = &push});

  const vk::DescriptorPoolSize size{uniform_type, static_cast<std::uint32_t>(slots)};
  pool_ = context.device.createDescriptorPool(
      {.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
       .maxSets = size.descriptorCount,
       .poolSizeCount = 1,
       .pPoolSizes = &size});
  const std::vector layouts(slots, *set_layout_);
  sets_ = context.device.allocateDescriptorSets({.descriptorPool = *pool_,
                                                 .descriptorSetCount = size.descriptorCount,
                                                 .pSetLayouts = layouts.data()});
}

void Pipelines::use_arguments(int slot, const Lease& arguments) {
  set_ = *sets_[slot];
  arguments_ = address_of(arguments);
  const vk::DescriptorBufferInfo range{*arguments->slab->buffer, arguments->offset, uniform_bytes};
  context_.device.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = set_,
                                                              .descriptorCount = 1,
                                                              .descriptorType = uniform_type,
                                                              .pBufferInfo = &range},
                                       {});
}

void Pipelines::save_cache() {
  if (cache_file_.empty()) return;
  const std::vector<std::uint8_t> data = cache_.getData();
  if (data.size() == std::exchange(saved_bytes_, data.size())) return;
  effect::write_cache_file(cache_file_, std::as_bytes(std::span(data)));
}

vk::Pipeline Pipelines::pipeline(const Variant& variant) {
  if (const auto found = pipelines_.find(variant); found != pipelines_.end()) return *found->second;
  const std::span code = shader_code[static_cast<std::size_t>(variant.shader)];
  const vk::raii::ShaderModule shader =
      context_.device.createShaderModule({.codeSize = code.size_bytes(), .pCode = code.data()});
  constexpr std::array entries{vk::SpecializationMapEntry{0, 0, 4},
                               vk::SpecializationMapEntry{1, 4, 4},
                               vk::SpecializationMapEntry{2, 8, 4}};
  const vk::SpecializationInfo constants{entries.size(), entries.data(), sizeof variant.constants,
                                         variant.constants.data()};
  vk::raii::Pipeline made = context_.device.createComputePipeline(
      cache_, {.stage = {.stage = vk::ShaderStageFlagBits::eCompute,
                         .module = *shader,
                         .pName = "main",
                         .pSpecializationInfo = &constants},
               .layout = *layout_});
  save_cache();
  return *pipelines_.emplace(variant, std::move(made)).first->second;
}

void Pipelines::record(const vk::raii::CommandBuffer& commands,
                       std::span<const Dispatch> dispatches) {
  constexpr auto stage = vk::PipelineStageFlagBits::eComputeShader;
  const Variant* bound = nullptr;
  for (const Dispatch& dispatch : dispatches) {
    if (dispatch.waits) {
      barrier(commands, stage, vk::AccessFlagBits::eShaderWrite, stage,
              vk::AccessFlagBits::eShaderRead | vk::AccessFlagBits::eShaderWrite);
    }
    if (bound == nullptr || *bound != dispatch.variant)
      commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline(dispatch.variant));
    bound = &dispatch.variant;
    if (dispatch.variant.shader == Shader::composite) {
      commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout_, 0, set_,
                                  static_cast<std::uint32_t>(dispatch.push.arguments - arguments_));
    }
    commands.pushConstants<PushConstants>(*layout_, vk::ShaderStageFlagBits::eCompute, 0,
                                          dispatch.push);
    commands.dispatch(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
  }
}

}  // namespace stagelight::vulkan
