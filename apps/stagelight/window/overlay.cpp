#include "overlay.hpp"

#include <imgui.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#if __has_include(<backends/imgui_impl_sdl2.h>)
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

namespace stagelight::app {
namespace {

std::span<ImDrawList* const> lists_of(const ImDrawData& data) {
  if (data.CmdListsCount == 0) return {};
  return {&data.CmdLists[0], static_cast<std::size_t>(data.CmdListsCount)};
}

SDL_Rect clip_of(const ImDrawCmd& command) {
  const ImVec4& box = command.ClipRect;
  return {static_cast<int>(box.x), static_cast<int>(box.y), static_cast<int>(box.z - box.x),
          static_cast<int>(box.w - box.y)};
}

SDL_Rect bounds_of(const ImDrawData& data, Size pixels) {
  std::vector<SDL_Point> points;
  for (const ImDrawList* list : lists_of(data)) {
    for (const ImDrawVert& vertex : list->VtxBuffer)
      points.push_back({static_cast<int>(vertex.pos.x), static_cast<int>(vertex.pos.y)});
  }
  SDL_Rect bounds{};
  const SDL_Rect window{0, 0, pixels.width, pixels.height};
  if (!points.empty())
    SDL_EnclosePoints(points.data(), static_cast<int>(points.size()), nullptr, &bounds);
  SDL_IntersectRect(&bounds, &window, &bounds);
  return bounds;
}

}  // namespace

Overlay::Overlay(const Display& display) : display_(display) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplSDL2_InitForVulkan(display.window());  // It only takes input, whatever draws.
}

Overlay::~Overlay() {
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
}

bool Overlay::take(const SDL_Event& event) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool is_key = event.type == SDL_KEYDOWN;
  // Tab is the panel's own key, and would also move into its first field.
  if (is_key && event.key.keysym.sym == SDLK_TAB && !io.WantTextInput) return false;
  ImGui_ImplSDL2_ProcessEvent(&event);
  const bool is_mouse = event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEWHEEL;
  return (is_key && io.WantTextInput) || (is_mouse && io.WantCaptureMouse);
}

void Overlay::prepare(Size pixels, float density) {
  if (surface_ && Size{surface_->w, surface_->h} == pixels && density == density_) return;
  ImGuiIO& io = ImGui::GetIO();
  if (density != density_) {
    density_ = density;
    // X11 has no notion of HiDPI, so a very tall screen counts as that too.
    SDL_DisplayMode screen{};
    SDL_GetDesktopDisplayMode(std::max(SDL_GetWindowDisplayIndex(display_.window()), 0), &screen);
    const float zoom = std::max(std::round(density), screen.h >= 1800 ? 2.0F : 1.0F);
    ImFontConfig font;
    font.SizePixels = 13 * zoom;
    font.OversampleH = 1;
    font.PixelSnapH = true;
    io.Fonts->Clear();
    io.Fonts->AddFontDefault(&font);
    ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
    style.ScaleAllSizes(zoom);
    // SDL's rasteriser rounds vertices to whole pixels.
    style.AntiAliasedLines = style.AntiAliasedFill = false;
    style.ScrollbarRounding = 0;
  }
  renderer_.reset();
  surface_.reset(
      SDL_CreateRGBSurfaceWithFormat(0, pixels.width, pixels.height, 32, SDL_PIXELFORMAT_BGRA32));
  check_sdl(surface_ != nullptr, "draw the panel");
  renderer_.reset(SDL_CreateSoftwareRenderer(surface_.get()));
  unsigned char* letters = nullptr;
  Size size;
  io.Fonts->GetTexDataAsRGBA32(&letters, &size.width, &size.height);
  font_ = SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC,
                            size.width, size.height);
  check_sdl(font_ != nullptr, "draw the panel");
  SDL_UpdateTexture(font_, nullptr, letters, 4 * size.width);
  SDL_SetTextureBlendMode(font_, SDL_BLENDMODE_BLEND);
  vertices_.clear();
  layer_.reset();
}

std::optional<Layer> Overlay::draw(const std::function<void()>& declare) {
  const Size pixels = display_.pixels();
  if (pixels.width < 1 || pixels.height < 1) return std::nullopt;
  prepare(pixels, static_cast<float>(display_.pixels_per_point()));
  ImGui_ImplSDL2_NewFrame();
  // Everything is laid out in pixels.
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(pixels.width), static_cast<float>(pixels.height)};
  io.DisplayFramebufferScale = {1, 1};
  // ImGui asks for the global position, which SDL does not update when a program moves the pointer.
  if (SDL_GetMouseFocus() == display_.window()) {
    SDL_Point pointer{};
    SDL_GetMouseState(&pointer.x, &pointer.y);
    io.MousePos = {static_cast<float>(pointer.x) * density_,
                   static_cast<float>(pointer.y) * density_};
  } else {
    io.MousePos = {-FLT_MAX, -FLT_MAX};
  }
  ImGui::NewFrame();
  declare();
  ImGui::Render();

  const ImDrawData& data = *ImGui::GetDrawData();
  std::string vertices;
  for (const ImDrawList* list : lists_of(data))
    vertices.append(reinterpret_cast<const char*>(list->VtxBuffer.Data),
                    list->VtxBuffer.size_in_bytes());
  if (vertices != vertices_) {
    vertices_ = std::move(vertices);
    const SDL_Rect bounds = bounds_of(data, pixels);
    layer_ = SDL_RectEmpty(&bounds) == SDL_TRUE ? std::nullopt : std::optional(rasterise(bounds));
  }
  return layer_;
}

Layer Overlay::rasterise(const SDL_Rect& bounds) {
  SDL_SetClipRect(surface_.get(), nullptr);
  SDL_FillRect(surface_.get(), &bounds, 0);
  for (const ImDrawList* list : lists_of(*ImGui::GetDrawData())) {
    for (const ImDrawCmd& command : list->CmdBuffer) {
      const SDL_Rect clip = clip_of(command);
      if (command.ElemCount == 0 || SDL_RectEmpty(&clip) == SDL_TRUE) continue;
      SDL_RenderSetClipRect(renderer_.get(), &clip);
      const ImDrawVert& first = list->VtxBuffer[0];
      constexpr int stride = sizeof first;
      SDL_RenderGeometryRaw(renderer_.get(), font_, &first.pos.x, stride,
                            reinterpret_cast<const SDL_Color*>(&first.col), stride, &first.uv.x,
                            stride, list->VtxBuffer.Size, list->IdxBuffer.Data + command.IdxOffset,
                            static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
    }
  }
  SDL_RenderFlush(renderer_.get());
  // Blending onto transparent black leaves the colours premultiplied.
  const Frame frame = Frame::allocate(
      {.size = {bounds.w, bounds.h}, .format = PixelFormat::bgra, .alpha = Alpha::premultiplied});
  const auto* corner =
      static_cast<const std::byte*>(surface_->pixels) + bounds.y * surface_->pitch + 4 * bounds.x;
  SDL_ConvertPixels(bounds.w, bounds.h, SDL_PIXELFORMAT_BGRA32, corner, surface_->pitch,
                    SDL_PIXELFORMAT_BGRA32, frame.plane(0).data,
                    static_cast<int>(frame.plane(0).stride));
  return {.id = "panel",
          .source = frame,
          .size = {auto_length, auto_length},
          .position = {static_cast<double>(bounds.x), static_cast<double>(bounds.y)},
          .blend_space = BlendSpace::encoded};
}

}  // namespace stagelight::app
