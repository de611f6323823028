// A player: libVLC decodes into memory that Stagelight lends, and Stagelight shows it letterboxed
// in a window that can be resized. Q quits.
//   embed_vlc FILE [VLC-OPTION...]

#include <SDL.h>
#include <SDL_vulkan.h>
#include <vlc/vlc.h>

#include <cstdio>
#include <cstring>
#include <mutex>
#include <stagelight/vulkan.hpp>
#include <utility>

using namespace stagelight;

template <auto release, class Type>
auto owned(Type* pointer, const char* failure) {
  if (pointer == nullptr) throw std::runtime_error(failure);
  return std::unique_ptr<Type, decltype([](Type* one) { release(one); })>(pointer);
}

void push_event(Uint32 type) {
  SDL_Event event{.type = type};
  SDL_PushEvent(&event);
}

// Shared with libVLC's video thread.
struct Video {
  const Renderer& renderer;
  libvlc_media_t* media;
  FrameInfo info{};
  Frame filling{};
  std::mutex mutex{};
  Frame latest{};
};

// libVLC offers the decoder's padded size and no colour tags, so the size comes from the track,
// and the matrix from the size.
unsigned set_format(void** user, char* chroma, unsigned* width, unsigned* height, unsigned* strides,
                    unsigned* rows) try {
  Video& video = *static_cast<Video*>(*user);
  const bool is_nv12 = std::memcmp(chroma, "NV12", 4) == 0;
  std::memcpy(chroma, is_nv12 ? "NV12" : "I420", 4);
  video.info = {.format = is_nv12 ? PixelFormat::nv12 : PixelFormat::yuv420p};
  libvlc_media_track_t** tracks = nullptr;
  const unsigned count = libvlc_media_tracks_get(video.media, &tracks);
  for (const libvlc_media_track_t* track : std::span(tracks, count)) {
    if (track->i_type != libvlc_track_video || track->video->i_width == 0) continue;
    *width = track->video->i_width;
    *height = track->video->i_height;
    if (track->video->i_sar_num != 0 && track->video->i_sar_den != 0)
      video.info.sample_aspect = 1.0 * track->video->i_sar_num / track->video->i_sar_den;
    break;
  }
  libvlc_media_tracks_release(tracks, count);
  video.info.size = {static_cast<int>(*width), static_cast<int>(*height)};
  video.info.color.matrix = *width >= 1280 || *height > 576 ? Matrix::bt709 : Matrix::bt601;

  video.filling = video.renderer.allocate(video.info);
  for (int i = 0; i < format_traits(video.info.format).planes; ++i) {
    strides[i] = static_cast<unsigned>(video.filling.plane(i).stride);
    rows[i] = row_count(video.info.format, i, video.info.size.height);
  }
  return 1;
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 0;
}

void* lend_planes(void* user, void** planes) {
  const Frame& frame = static_cast<Video*>(user)->filling;
  for (int i = 0; i < format_traits(frame.format()).planes; ++i) planes[i] = frame.plane(i).data;
  return nullptr;
}

void show_planes(void* user, void* /*picture*/) try {
  Video& video = *static_cast<Video*>(user);
  Frame next = video.renderer.allocate(video.info);
  const std::scoped_lock lock(video.mutex);
  video.latest = std::exchange(video.filling, std::move(next));
  if (SDL_HasEvent(SDL_USEREVENT) == SDL_FALSE) push_event(SDL_USEREVENT);
} catch (const Error& error) {
  std::fprintf(stderr, "A picture is dropped: %s\n", error.what());
}

bool play(const char* file, std::span<char*> options, Renderer& renderer, SDL_Window* window,
          VulkanWindow display) {
  const auto vlc = owned<libvlc_release>(
      libvlc_new(static_cast<int>(options.size()), options.data()), "libVLC does not start");
  const auto media = owned<libvlc_media_release>(libvlc_media_new_path(vlc.get(), file), file);
  Video video{renderer, media.get()};
  const auto player = owned<libvlc_media_player_release>(
      libvlc_media_player_new_from_media(media.get()), "libVLC makes no player");
  libvlc_video_set_callbacks(player.get(), lend_planes, nullptr, show_planes, &video);
  libvlc_video_set_format_callbacks(player.get(), set_format, nullptr);
  for (const auto end : {libvlc_MediaPlayerEndReached, libvlc_MediaPlayerEncounteredError}) {
    libvlc_event_attach(
        libvlc_media_player_event_manager(player.get()), end,
        [](const libvlc_event_t*, void*) { push_event(SDL_QUIT); }, nullptr);
  }
  libvlc_media_player_play(player.get());

  Frame frame;
  for (SDL_Event event; SDL_WaitEvent(&event) != 0 && event.type != SDL_QUIT;) {
    if (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_q) break;
    if (event.type != SDL_USEREVENT && event.type != SDL_WINDOWEVENT) continue;
    if (const std::scoped_lock lock(video.mutex); video.latest) frame = video.latest;
    Size pixels;
    SDL_Vulkan_GetDrawableSize(window, &pixels.width, &pixels.height);
    display.present({.layers = {{.source = frame, .fit = Fit::contain}}}, pixels);
  }
  return bool{frame};
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: embed_vlc FILE [VLC-OPTION...]");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) throw std::runtime_error(SDL_GetError());
  const auto window = owned<SDL_DestroyWindow>(
      SDL_CreateWindow("Stagelight", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, 640, 360,
                       SDL_WINDOW_VULKAN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI),
      "no Vulkan window opens");
  std::array<const char*, 16> names{};
  unsigned count = names.size();
  if (SDL_Vulkan_GetInstanceExtensions(window.get(), &count, names.data()) == SDL_FALSE)
    throw std::runtime_error(SDL_GetError());
  Renderer renderer({.backend = Backend::vulkan,
                     .vulkan_instance_extensions = {names.begin(), names.begin() + count}});

  const auto vulkan = vulkan_device(renderer);
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  if (SDL_Vulkan_CreateSurface(window.get(), vulkan->instance, &surface) == SDL_FALSE)
    throw std::runtime_error(SDL_GetError());
  const auto destroy = reinterpret_cast<PFN_vkDestroySurfaceKHR>(
      vulkan->get_instance_proc_addr(vulkan->instance, "vkDestroySurfaceKHR"));
  const std::shared_ptr<void> surface_owner(
      nullptr, [&](void*) { destroy(vulkan->instance, surface, nullptr); });
  if (play(argv[1], {argv + 2, argv + argc}, renderer, window.get(),
           VulkanWindow(renderer, surface)))
    return 0;
  throw std::runtime_error(std::string(argv[1]) + " showed no picture");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
