#pragma once

#include <functional>

#include "display.hpp"

namespace stagelight::app {

/// Dear ImGui, drawn into a frame. As a layer, it needs no code of its own for either back end or
/// for HDR.
class Overlay {
 public:
  explicit Overlay(const Display& display);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  /// True if the event is the overlay's alone.
  bool take(const SDL_Event& event);

  /// What `declare` shows, placed in the window's pixels; nothing if that is nothing.
  std::optional<Layer> draw(const std::function<void()>& declare);

 private:
  struct Free {
    void operator()(SDL_Surface* surface) const { SDL_FreeSurface(surface); }
    void operator()(SDL_Renderer* renderer) const { SDL_DestroyRenderer(renderer); }
  };

  void prepare(Size pixels, float density);
  Layer rasterise(const SDL_Rect& bounds);

  const Display& display_;
  float density_ = 0;
  std::unique_ptr<SDL_Surface, Free> surface_;
  std::unique_ptr<SDL_Renderer, Free> renderer_;
  SDL_Texture* font_ = nullptr;  ///< The renderer's.
  std::string vertices_;         ///< Those that `layer_` shows.
  std::optional<Layer> layer_;
};

}  // namespace stagelight::app
