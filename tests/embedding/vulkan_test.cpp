#include "stagelight/vulkan.h"

#include <gmock/gmock.h>

#include <cstring>
#include <list>
#include <thread>

#include "access.hpp"
#include "core/oracle.hpp"
#include "core/pictures.hpp"
#include "gpu.hpp"
#include "plan/test_switches.hpp"

namespace stagelight::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Bytes = std::vector<std::byte>;

constexpr Size size{70, 34};

/// One device and renderer for all tests, because a software driver takes seconds to compile.
class OwnDevice : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    gpu.emplace(true);
    renderer.emplace(RendererOptions{.vulkan_device = gpu->shared()});
  }
  static void TearDownTestSuite() {
    renderer.reset();
    gpu.reset();
  }
  void TearDown() override { EXPECT_EQ(gpu->complaints.exchange(0), 0); }

  /// New images for a picture, and where each of its planes lies in them.
  struct Texture {
    Texture(PixelFormat of, bool is_one_image, std::uint32_t layer = 0, VkImageUsageFlags usage = 0)
        : format(of) {
      if (usage != 0)
        image.usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
      const FormatTraits& kind = format_traits(format);
      if (is_one_image) {
        image.images[0] = gpu->make_image(
            vulkan_format(format), size, usage,
            VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT, layer + 1);
      }
      for (int i = 0; i < kind.planes; ++i) {
        const Size texels{i == 0 || i == 3 ? size.width : size.width >> kind.chroma_shift_x,
                          row_count(format, i, size.height)};
        if (!is_one_image)
          image.images[i] = gpu->make_image(vulkan_format(format, i), texels, usage, 0, layer + 1);
        regions.push_back({image.images[is_one_image ? 0 : i], texels,
                           row_bytes(format, i, size.width) / texels.width});
        if (is_one_image) regions.back().aspect = VK_IMAGE_ASPECT_PLANE_0_BIT << i;
        regions.back().layer = image.array_layer = layer;
      }
    }

    void write(const Frame& frame) {
      std::vector<Bytes> rows(regions.size());
      std::array<Plane, 4> planes{};
      for (int i = 0; i < std::ssize(rows); ++i) {
        const std::size_t stride = row_bytes(format, i, size.width);
        rows[i].resize(stride * regions[i].size.height);
        planes[i] = {rows[i].data(), static_cast<std::ptrdiff_t>(stride)};
      }
      frame.copy_to(planes);
      gpu->write(regions, rows);
      image.layout = Gpu::layout;
    }

    [[nodiscard]] Frame read() const {
      const auto rows = std::make_shared<std::list<Bytes>>();
      std::array<Plane, 4> planes{};
      for (std::size_t i = 0; i < regions.size(); ++i) {
        Bytes& plane = rows->emplace_back(gpu->read(regions[i]));
        planes[i] = {plane.data(), std::ssize(plane) / regions[i].size.height};
      }
      return Frame::wrap({size, format}, planes, rows);
    }

    PixelFormat format;
    VulkanImage image{.final_layout = Gpu::layout};
    std::vector<Gpu::Region> regions;
  };

  /// Through a change that no copy could fake, and with the bus idle.
  static void expect_same_as_memory(PixelFormat format, bool is_one_image, std::uint32_t layer) {
    SCOPED_TRACE(format_traits(format).name);
    const Frame source = noise_frame({size, format}, 1);
    const Output output{.size = size, .format = format};
    const auto scene = [](const Frame& frame) {
      return Scene{.layers = {{.source = frame, .mirror = Mirror::both, .opacity = 0.7}}};
    };
    const Frame expected = renderer->render(scene(source), output);
    Texture from(format, is_one_image, layer);
    const Texture to(format, is_one_image, layer);
    from.write(source);
    const RendererCounters before = renderer->counters();
    const PendingFrame pending =
        submit_to(*renderer, scene(from_vulkan_image(*renderer, source.info(), from.image)), output,
                  to.image);
    EXPECT_TRUE(is_near(to.read(), expected, 0));
    const RendererCounters after = renderer->counters();
    EXPECT_EQ(after.bytes_uploaded, before.bytes_uploaded);
    EXPECT_EQ(after.bytes_downloaded, before.bytes_downloaded);
    EXPECT_GT(after.bytes_copied_on_device, before.bytes_copied_on_device);
    EXPECT_TRUE(is_near(renderer->download(pending.wait()), expected, 0));
  }

  /// Read by a composite pass and by a resampling one, and written, all in place.
  static void expect_same_in_place(PixelFormat format, bool is_one_image, std::uint32_t layer) {
    SCOPED_TRACE(format_traits(format).name);
    const Frame source = noise_frame({size, format}, 1);
    const Output output{.size = size, .format = format};
    const auto scene = [](const Frame& frame) {
      return Scene{.layers = {{.source = frame, .opacity = 0.9},
                              {.source = frame, .mirror = Mirror::both, .opacity = 0.4}}};
    };
    Texture from(format, is_one_image, layer, VK_IMAGE_USAGE_SAMPLED_BIT);
    const Texture to(format, is_one_image, layer, sampled_and_stored);
    from.write(source);
    const Frame expected = renderer->render(scene(source), output);
    const RendererCounters before = renderer->counters();
    const PendingFrame pending =
        submit_to(*renderer, scene(wrap_vulkan_image(*renderer, source.info(), from.image)), output,
                  to.image);
    EXPECT_TRUE(is_near(to.read(), expected, 0));
    const RendererCounters after = renderer->counters();
    EXPECT_EQ(after.bytes_uploaded, before.bytes_uploaded);
    EXPECT_EQ(after.bytes_copied_on_device > before.bytes_copied_on_device,
              format == PixelFormat::uyvy);
    EXPECT_TRUE(is_near(renderer->download(pending.wait()), expected, 0));
  }

  static constexpr VkImageUsageFlags sampled_and_stored =
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;

  /// NV12 with a gap before each plane, and rows of 80 bytes.
  struct Planes {
    Gpu::Buffer memory = gpu->make_buffer(8192);
    VulkanBuffer buffer{memory.handle, 8192, {{{16, 80}, {4096, 80}}}};
    std::array<Plane, 2> planes{{{memory.mapped + 16, 80}, {memory.mapped + 4096, 80}}};
  };

  static Frame display(const Scene& scene, VkSurfaceFormatKHR format, PixelFormat read_as) {
    const Texture target(read_as, false);
    submit_for_display(*renderer, scene, size, format, target.image);
    return target.read();
  }

  static inline std::optional<Gpu> gpu;
  static inline std::optional<Renderer> renderer;
  static constexpr FrameInfo nv12{size, PixelFormat::nv12};
  static constexpr Output to_nv12{.size = size, .format = PixelFormat::nv12};
};

TEST_F(OwnDevice, ImagesGiveThePictureThatMemoryDoes) {
  using enum PixelFormat;
  for (const PixelFormat format :
       {rgba, bgra, rgb10a2, rgba16, rgba16f, nv12, p010, yuva420p, yuy2})
    expect_same_as_memory(format, false, 0);
  expect_same_as_memory(nv12, false, 2);
}

TEST_F(OwnDevice, MultiPlanarImagesDoToo) {
  for (const PixelFormat format : {PixelFormat::nv12, PixelFormat::p010, PixelFormat::yuv420p}) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(gpu->physical, vulkan_format(format), &properties);
    if ((properties.optimalTilingFeatures & VK_FORMAT_FEATURE_TRANSFER_SRC_BIT) == 0)
      GTEST_SKIP() << "this driver has no multi-planar images";
    expect_same_as_memory(format, true, 0);
    expect_same_in_place(format, true, 0);
  }
}

TEST_F(OwnDevice, ImagesAreReadAndWrittenInPlace) {
  using enum PixelFormat;
  for (const PixelFormat format :
       {rgba, bgra, rgb10a2, rgba16, rgba16f, nv12, nv21, p010, yuva420p, yuv422p10, yuv444p, uyvy})
    expect_same_in_place(format, false, 0);
  expect_same_in_place(nv12, false, 2);
}

TEST_F(OwnDevice, DrawingInPlaceLeavesTheRestOfAnImageAlone) {
  const Frame before = noise_frame(rgb_info(size), 6);
  Texture texture(PixelFormat::rgba, false, 0, sampled_and_stored);
  texture.write(before);
  constexpr Size odd{33, 7};
  submit_to(*renderer, {.background = {1, 1, 1, 1}}, {.size = odd, .format = PixelFormat::rgba},
            texture.image);
  const Frame after = texture.read();
  for (int y = 0; y < odd.height; ++y)
    std::memset(before.plane(0).data + y * before.plane(0).stride, 255, std::size_t{4} * odd.width);
  EXPECT_TRUE(is_near(after, before, 0));
}

TEST_F(OwnDevice, ImagesPastWhatAPassCanBindAreCopied) {
  Scene from_memory;
  Scene from_images;
  for (unsigned seed = 0; seed < 9; ++seed) {
    const Frame source = noise_frame(nv12, seed);
    Texture texture(PixelFormat::nv12, false, 0, VK_IMAGE_USAGE_SAMPLED_BIT);
    texture.write(source);
    from_memory.layers.push_back({.source = source, .opacity = 0.3});
    from_images.layers.push_back(
        {.source = wrap_vulkan_image(*renderer, nv12, texture.image), .opacity = 0.3});
  }
  const std::uint64_t before = renderer->counters().bytes_copied_on_device;
  EXPECT_TRUE(
      is_near(renderer->render(from_images, to_nv12), renderer->render(from_memory, to_nv12), 0));
  // The ninth alone, in rows of 128 bytes.
  EXPECT_EQ(renderer->counters().bytes_copied_on_device - before, 128 * size.height * 3 / 2);
}

TEST_F(OwnDevice, AWrappedImageShowsItsLatestPictureAndGoesBackToItsLayout) {
  Texture texture(PixelFormat::nv12, false, 0, VK_IMAGE_USAGE_SAMPLED_BIT);
  VulkanImage image = texture.image;
  image.final_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watcher = owner;
  {
    const Frame frame =
        wrap_vulkan_image(*renderer, nv12, {image.images, *image.final_layout}, std::move(owner));
    for (unsigned seed = 0; seed < 2; ++seed) {
      const Frame source = noise_frame(nv12, seed);
      submit_to(*renderer, {.layers = {{.source = source}}}, to_nv12, image);
      EXPECT_TRUE(
          is_near(renderer->render({.layers = {{.source = frame.renewed()}}}, to_nv12), source, 0));
    }
  }
  EXPECT_FALSE(watcher.expired());
  for (int i = 0; i < RendererOptions{}.frames_in_flight; ++i) renderer->render({}, to_nv12);
  EXPECT_TRUE(watcher.expired());
}

TEST_F(OwnDevice, AnImageIsCopiedIntoSharedMemoryWhoseLeaseEndsWithItsLastUse) {
  const Frame source = noise_frame(nv12, 7);
  Texture texture(PixelFormat::nv12, false);
  texture.write(source);
  const Planes memory;
  const Frame shared = wrap_vulkan_buffer(*renderer, nv12, memory.buffer);
  copy_vulkan_image(*renderer, texture.image, shared).wait();
  EXPECT_TRUE(is_near(Frame::wrap(nv12, memory.planes), source, 0));

  auto lease = std::make_shared<int>();
  const std::weak_ptr<int> watcher = lease;
  const PendingFrame pending =
      renderer->submit({.layers = {{.source = shared.renewed(std::move(lease))}}}, to_nv12);
  EXPECT_FALSE(watcher.expired());
  EXPECT_TRUE(is_near(pending.wait(), source, 0));
  for (int i = 0; i < RendererOptions{}.frames_in_flight; ++i) renderer->render({}, to_nv12);
  EXPECT_TRUE(watcher.expired());
}

TEST_F(OwnDevice, AnImageIsLeftInTheLayoutAndWithTheOwnerThatIsAskedFor) {
  const Frame source = noise_frame(rgb_info(size), 2);
  Texture texture(PixelFormat::rgba, false);
  texture.write(source);
  VulkanImage image = texture.image;
  // The validation layer follows the layouts.
  for (const VkImageLayout layout : {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, Gpu::layout}) {
    image.final_layout = layout;
    const Frame frame = from_vulkan_image(*renderer, source.info(), image);
    EXPECT_TRUE(is_near(renderer->download(frame), source, 0));
    image.layout = layout;
    image.queue_family = VK_QUEUE_FAMILY_EXTERNAL;
  }
}

TEST_F(OwnDevice, BuffersAreReadAndWrittenInPlaceBetweenSemaphores) {
  const Planes from;
  const Planes to;
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watcher = owner;
  VkSemaphore semaphore = gpu->make_timeline();
  const RendererCounters before = renderer->counters();
  wait_semaphore(*renderer, semaphore, 1);
  const PendingFrame pending = submit_to(
      *renderer,
      {.layers = {{.source = wrap_vulkan_buffer(*renderer, nv12, from.buffer, std::move(owner))}}},
      to_nv12, wrap_vulkan_buffer(*renderer, nv12, to.buffer));
  signal_semaphore(*renderer, semaphore, 2);
  EXPECT_FALSE(pending.is_ready());
  EXPECT_FALSE(watcher.expired());

  // Only now does the source get its picture.
  const Frame source = noise_frame(nv12, 3);
  source.copy_to(from.planes);
  const VkSemaphoreSignalInfo go{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 1};
  vkSignalSemaphore(gpu->device, &go);
  const std::uint64_t two = 2;
  const VkSemaphoreWaitInfo done{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &two};
  ASSERT_EQ(vkWaitSemaphores(gpu->device, &done, 60'000'000'000), VK_SUCCESS);
  EXPECT_TRUE(is_near(Frame::wrap(nv12, to.planes), source, 0));
  EXPECT_EQ(renderer->counters().bytes_copied_on_device, before.bytes_copied_on_device);
  EXPECT_TRUE(is_near(renderer->download(pending.wait()), source, 0));
  for (int i = 0; i < RendererOptions{}.frames_in_flight; ++i) renderer->render({}, to_nv12);
  EXPECT_TRUE(watcher.expired());
}

TEST_F(OwnDevice, RasterPassesRunOnItToo) {
  const Frame source = noise_frame(nv12, 5);
  const Planes from;
  const Planes to;
  source.copy_to(from.planes);
  const auto scene = [](const Frame& frame) {
    return Scene{.layers = {{.source = frame, .effects = {Relief{}}}}};
  };
  submit_to(*renderer, scene(wrap_vulkan_buffer(*renderer, nv12, from.buffer)), to_nv12,
            wrap_vulkan_buffer(*renderer, nv12, to.buffer))
      .wait();
  EXPECT_TRUE(is_near(Frame::wrap(nv12, to.planes), renderer->render(scene(source), to_nv12), 0));
}

TEST_F(OwnDevice, MemoryCrossesToAnotherDeviceByFileDescriptor) {
  Renderer other({.backend = Backend::vulkan,
                  .validate_vulkan = true,
                  .log = [](LogLevel level, std::string_view text) {
                    if (level >= LogLevel::warning) ADD_FAILURE() << text;
                  }});
  for (const auto type : {VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
                          VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT}) {
    std::optional<ExportedFrame> exported;
    try {
      exported = export_memory(*renderer, nv12, type);
    } catch (const Error& error) {
      ASSERT_EQ(std::pair(error.code(), type),
                std::pair(ErrorCode::unsupported, VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT));
      std::printf("No dma-buf: %s\n", error.what());
      continue;
    }
    const Frame imported = import_memory(other, nv12, exported->memory);
    for (unsigned seed = 0; seed < 2; ++seed) {
      const Frame source = noise_frame(nv12, seed);
      submit_to(*renderer, {.layers = {{.source = source}}}, to_nv12, exported->frame).wait();
      EXPECT_TRUE(is_near(other.download(imported), source, 0));
      EXPECT_TRUE(
          is_near(other.render({.layers = {{.source = imported.renewed()}}}, to_nv12), source, 0));
    }
  }
}

TEST_F(OwnDevice, RenderersOnSeveralThreadsShareTheQueue) {
  std::array<std::jthread, 3> threads;
  for (unsigned seed = 0; std::jthread & thread : threads) {
    thread = std::jthread([source = noise_frame(nv12, ++seed)] {
      Renderer own({.vulkan_device = vulkan_device(*renderer)});
      for (int i = 0; i < 30; ++i)
        EXPECT_TRUE(
            is_near(own.render({.layers = {{.source = source.renewed()}}}, to_nv12), source, 0));
    });
  }
}

TEST_F(OwnDevice, ANewRendererGoesOnAfterALostDevice) {
  const Texture target(PixelFormat::nv12, false);
  const auto draw = [&](Renderer with) { submit_to(with, {}, to_nv12, target.image).wait(); };
  EXPECT_THAT(
      [&] {
        draw(detail::Access::make<Renderer>(
            RendererOptions{.vulkan_device = gpu->shared()},
            detail::TestSwitches{.fault = detail::Fault::lost_device}));
      },
      testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::device_lost)));
  draw(Renderer({.vulkan_device = gpu->shared()}));
  EXPECT_TRUE(is_flat(target.read(), {16, 128, 128}, 0));
}

TEST_F(OwnDevice, RefusesWhatIsDescribedWronglyAndGoesOn) {
  const auto refuses = [](const auto& call, const std::string& words) {
    EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(words)));
  };
  const Texture texture(PixelFormat::nv12, false);
  refuses([&] { from_vulkan_image(*renderer, nv12, texture.image); }, "undefined");
  refuses([&] { from_vulkan_image(*renderer, {size}, texture.image); }, "3 planes");
  refuses([&] { submit_to(*renderer, {}, to_nv12, {.images = texture.image.images}); },
          "final_layout");
  Texture stored(PixelFormat::nv12, false, 0, sampled_and_stored);
  stored.write(noise_frame(nv12, 8));
  const Frame wrapped = wrap_vulkan_image(*renderer, nv12, stored.image);
  refuses([&] { submit_to(*renderer, {.layers = {{.source = wrapped}}}, to_nv12, stored.image); },
          "cannot show");
  refuses([&] { submit_to(*renderer, {}, to_nv12, wrapped); }, "a target comes");
  stored.image.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
  refuses([&] { wrap_vulkan_image(*renderer, nv12, stored.image); }, "TRANSFER_SRC");
  refuses([&] { submit_to(*renderer, {}, to_nv12, stored.image); }, "TRANSFER_DST");
  const Planes memory;
  const auto wrap = [&](PlaneLayout second) {
    VulkanBuffer buffer = memory.buffer;
    buffer.planes[1] = second;
    return wrap_vulkan_buffer(*renderer, nv12, buffer);
  };
  refuses([&] { wrap({4096, 64}); }, "a row takes 70");
  refuses([&] { wrap({4100, 80}); }, "multiples of 16");
  refuses([&] { wrap({8000, 80}); }, "does not fit");
  const Frame frame = wrap({4096, 80});
  refuses([&] { submit_to(*renderer, {.layers = {{.source = frame}}}, to_nv12, frame); },
          "cannot show");
  refuses([&] { submit_to(*renderer, {}, {.size = size}, frame); }, "size and format");
  refuses([&] { submit_to(*renderer, {}, to_nv12, Frame::allocate(nv12)); }, "a target comes");
  refuses([&] { import_memory(*renderer, nv12, {}); }, "file descriptor");
  refuses([&] { VulkanWindow(*renderer, VK_NULL_HANDLE); }, "VK_KHR_swapchain");
  refuses([] { vulkan_device(Renderer({.backend = Backend::cpu})); }, "on the CPU");
  refuses([] { Renderer({.vulkan_device = std::make_shared<VulkanDevice>()}); }, "null");
  const std::shared_ptr<VulkanDevice> device = gpu->shared();
  device->queue_family = 99;
  refuses([&] { Renderer({.vulkan_device = device}); }, "family 99");
  EXPECT_TRUE(is_flat(renderer->render({}, to_nv12), {16, 128, 128}, 0));
}

constexpr VkSurfaceFormatKHR sdr{VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
constexpr VkSurfaceFormatKHR sdr_curved{VK_FORMAT_B8G8R8A8_SRGB, sdr.colorSpace};
constexpr VkSurfaceFormatKHR hdr10{VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                   VK_COLOR_SPACE_HDR10_ST2084_EXT};
constexpr VkSurfaceFormatKHR hdr10_bgr{VK_FORMAT_A2R10G10B10_UNORM_PACK32, hdr10.colorSpace};
constexpr VkSurfaceFormatKHR scrgb{VK_FORMAT_R16G16B16A16_SFLOAT,
                                   VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT};

TEST(Display, TakesHdrOnlyForAnHdrCanvas) {
  const auto expect = [](const std::vector<VkSurfaceFormatKHR>& offered, ColorSpace canvas,
                         VkSurfaceFormatKHR wanted) {
    const auto [format, space] = choose_surface_format(offered, canvas);
    EXPECT_EQ(std::pair(format, space), std::pair(wanted.format, wanted.colorSpace));
  };
  expect({sdr, scrgb, hdr10}, ColorSpace::pq, hdr10);
  expect({sdr, hdr10_bgr}, ColorSpace::hlg, hdr10_bgr);
  expect({sdr, scrgb, {sdr.format, hdr10.colorSpace}}, ColorSpace::pq, scrgb);
  expect({sdr_curved, {hdr10.format, sdr.colorSpace}, sdr}, ColorSpace::pq, sdr);
  expect({hdr10, scrgb, sdr_curved}, ColorSpace::sdr, sdr_curved);
  EXPECT_THROW(choose_surface_format({}, ColorSpace::sdr), Error);
}

TEST_F(OwnDevice, DisplaysShowTheSameLightInEachFormat) {
  const auto pq_scene = [](const oracle::Triple& nits) {
    const FrameInfo info{
        size,
        PixelFormat::rgba16,
        {.transfer = Transfer::pq, .primaries = Primaries::bt2020, .peak_nits = 1000},
        Alpha::opaque};
    const auto code = [&](int i) { return std::round(65535 * oracle::pq_encode(nits[i])); };
    return Scene{.layers = {{.source = flat_frame(info, {code(0), code(1), code(2), 0})}}};
  };
  const oracle::Triple nits{600, 40, 10};  // Redder than BT.709 can show.
  const auto code = [&](int i) { return 1023 * oracle::pq_encode(nits[i]); };
  EXPECT_TRUE(is_flat(display(pq_scene(nits), hdr10, PixelFormat::rgb10a2),
                      {code(0), code(1), code(2), 3}, 1.01));
  EXPECT_TRUE(is_flat(display(pq_scene(nits), hdr10_bgr, PixelFormat::rgb10a2),
                      {code(2), code(1), code(0), 3}, 1.01));
  const oracle::Triple narrow = oracle::times(oracle::bt2020_to_bt709, nits);
  EXPECT_TRUE(is_flat(display(pq_scene(nits), scrgb, PixelFormat::rgba16f),
                      {narrow[0] / 80, narrow[1] / 80, narrow[2] / 80, 1}, 0.02));

  const double mapped = 255 * oracle::srgb_encode(oracle::bt2390(300, 1000, 203) / 203);
  EXPECT_TRUE(is_flat(display(pq_scene({300, 300, 300}), sdr, PixelFormat::bgra),
                      {mapped, mapped, mapped, 255}, 1.01));
  const Scene white{.background = {1, 1, 1, 1}};
  EXPECT_TRUE(is_flat(display(white, scrgb, PixelFormat::rgba16f),
                      {203 / 80.0, 203 / 80.0, 203 / 80.0, 1}, 0.01));
}

TEST_F(OwnDevice, TheCApiTakesDevicesImagesBuffersAndDescriptors) {
  const auto ok = [](stagelight_error* error) {
    EXPECT_STREQ(stagelight_error_message(error), "");
    stagelight_error_destroy(error);
  };
  const std::shared_ptr<VulkanDevice> own = gpu->shared();
  stagelight_vulkan_needs needs{};
  ok(stagelight_vulkan_get_needs(vkGetInstanceProcAddr, own->instance, gpu->physical, &needs));
  EXPECT_EQ(needs.features_12.bufferDeviceAddress, VK_TRUE);
  const stagelight_vulkan_device device{vkGetInstanceProcAddr, own->instance,        gpu->physical,
                                        gpu->device,           own->queue_family,    0,
                                        needs.extensions,      needs.extension_count};
  stagelight_renderer* c_renderer = nullptr;
  ok(stagelight_renderer_create_on(&device, nullptr, &c_renderer));

  // From an image, through exported and imported memory and a buffer, to an image.
  const Frame source = noise_frame(nv12, 4);
  Texture from(PixelFormat::nv12, false, 0, VK_IMAGE_USAGE_SAMPLED_BIT);
  const Texture to(PixelFormat::nv12, false);
  from.write(source);
  const stagelight_frame_info info{size.width, size.height, "nv12"};
  const stagelight_output output{size.width, size.height, "nv12"};
  const stagelight_vulkan_image first{{from.image.images[0], from.image.images[1]}, Gpu::layout};
  const stagelight_vulkan_image last{{to.image.images[0], to.image.images[1]}, {}, Gpu::layout};
  const std::array<stagelight_plane_layout, 2> planes{{{16, 80}, {4096, 80}}};
  stagelight_external_memory memory{};
  std::array<stagelight_frame*, 6> frames{};
  ok(stagelight_frame_wrap_image(c_renderer, &info, &first, nullptr, nullptr, &frames[0]));

  ok(stagelight_frame_export(c_renderer, &info, &memory, &frames[1]));
  ok(stagelight_frame_import(c_renderer, &info, &memory, &frames[2]));
  ok(stagelight_frame_wrap_buffer(c_renderer, &info, Planes().memory.handle, 8192, planes.data(),
                                  nullptr, nullptr, &frames[3]));
  stagelight_layer* layer = nullptr;
  ok(stagelight_layer_create(nullptr, &layer));
  const stagelight_scene scene{&layer, 1};
  for (const int i : {0, 2, 3}) {
    stagelight_pending* pending = nullptr;
    ok(stagelight_layer_set_frame(layer, frames[i]));
    ok(i < 3 ? stagelight_submit_to_frame(c_renderer, &scene, &output, frames[i + 1], &pending)
             : stagelight_submit_to_image(c_renderer, &scene, &output, &last, &pending));
    stagelight_pending_destroy(pending);
  }
  EXPECT_TRUE(is_near(to.read(), source, 0));
  ok(stagelight_frame_from_image(c_renderer, &info, &first, &frames[4]));
  ok(stagelight_download(c_renderer, frames[4], &frames[5]));
  stagelight_plane luma{};
  ok(stagelight_frame_get_plane(frames[5], 0, &luma));
  EXPECT_EQ(std::memcmp(luma.data, source.plane(0).data, size.width), 0);
  stagelight_layer_destroy(layer);
  for (stagelight_frame* frame : frames) stagelight_frame_destroy(frame);
  stagelight_renderer_destroy(c_renderer);
}

}  // namespace
}  // namespace stagelight::test
