// Needs a display. vlc_test.sh checks what reaches the screen.

#include <SDL.h>
#include <SDL_vulkan.h>
#include <gmock/gmock.h>
#include <vulkan/vulkan.h>

#include "stagelight/vulkan.hpp"

namespace stagelight::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Window, FollowsItsSizeRunsTheOverlayAndSurvivesMistakes) {
  ASSERT_EQ(SDL_Init(SDL_INIT_VIDEO), 0) << SDL_GetError();
  SDL_Window* native = SDL_CreateWindow("", 0, 0, 64, 48, SDL_WINDOW_VULKAN | SDL_WINDOW_RESIZABLE);
  std::array<const char*, 16> names{};
  unsigned count = names.size();
  ASSERT_TRUE(SDL_Vulkan_GetInstanceExtensions(native, &count, names.data())) << SDL_GetError();
  Renderer renderer({.backend = Backend::vulkan,
                     .vulkan_instance_extensions = {names.begin(), names.begin() + count},
                     .validate_vulkan = true,
                     .log = [](LogLevel level, std::string_view text) {
                       if (level >= LogLevel::warning) ADD_FAILURE() << text;
                     }});
  VkInstance instance = vulkan_device(renderer)->instance;
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  ASSERT_TRUE(SDL_Vulkan_CreateSurface(native, instance, &surface));
  {
    VulkanWindow window(renderer, surface);
    WindowImage seen;
    const PresentOptions watching{.color_space = ColorSpace::pq,
                                  .overlay = [&](const WindowImage& image) { seen = image; }};
    for (int i = 0; i < 10; ++i) EXPECT_TRUE(window.present({}, {64, 48}, watching));
    EXPECT_EQ(seen.size, (Size{64, 48}));
    EXPECT_EQ(seen.generation, 1);
    EXPECT_LT(seen.index, seen.count);
    EXPECT_EQ(window.format().colorSpace, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR);  // Xvfb has no HDR.
    EXPECT_FALSE(window.present({}, {0, 0}, watching));

    // More often than there are images, so none may stay acquired.
    PresentOptions failing = watching;
    failing.overlay = [](const WindowImage&) { throw std::runtime_error("overlay"); };
    for (int i = 0; i < 10; ++i) {
      EXPECT_THAT([&] { window.present({.layers = {{.opacity = 2}}}, {64, 48}, watching); },
                  ThrowsMessage<Error>(HasSubstr("opacity")));
      EXPECT_THAT([&] { window.present({}, {64, 48}, failing); },
                  ThrowsMessage<std::runtime_error>(HasSubstr("overlay")));
    }

    SDL_SetWindowSize(native, 101, 33);
    EXPECT_TRUE(window.present({}, {101, 33}, {.vsync = false, .overlay = watching.overlay}));
    EXPECT_EQ(seen.size, (Size{101, 33}));
    EXPECT_EQ(seen.generation, 2);
    EXPECT_EQ(renderer.counters().bytes_downloaded, 0);
  }
  vkDestroySurfaceKHR(instance, surface, nullptr);
  SDL_DestroyWindow(native);
}

}  // namespace
}  // namespace stagelight::test
