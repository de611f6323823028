// Defines an effect of two passes in code, puts it on a layer and checks the picture.

#include <cstdio>
#include <stagelight/stagelight.hpp>

using namespace stagelight;

namespace {

/// A compute pass averages each square of the picture, and a fragment pass draws it as a dot.
ShaderDefinition dots() {
  return {.name = "dots",
          .description = "The picture as a wall of round lamps.",
          .parameters = {{.name = "pitch",
                          .type = ParameterType::integer,
                          .min = 2,
                          .max = 64,
                          .default_value = 8.0}},
          .passes = {{.compute = R"(
                    void main() {
                      ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
                      vec4 sum = vec4(0);
                      for (int i = 0; i < pitch * pitch; ++i) {
                        vec2 pixel = vec2(cell * pitch + ivec2(i % pitch, i / pitch)) + 0.5;
                        sum += texture(picture, pixel / textureSize(picture, 0));
                      }
                      imageStore(sl_target, cell, sum / (pitch * pitch));
                    })",
                      .target = "cells",
                      .width = "ceil($WIDTH / $pitch)",
                      .height = "ceil($HEIGHT / $pitch)"},
                     {.fragment = R"(
                    void main() {
                      vec2 at = gl_FragCoord.xy / pitch;
                      float inside = clamp((0.45 - distance(fract(at), vec2(0.5))) * pitch + 0.5, 0, 1);
                      sl_color = texelFetch(cells, ivec2(at), 0) * inside;
                    })"}}};
}

}  // namespace

int main() try {
  const Shader shader(dots(), {.pixels = ShaderPixels::linear});
  const Scene scene{.layers = {{.source = Color{1, 0.6, 0},
                                .effects = {ShaderEffect{shader, {{"pitch", 16.0}}}}}}};

  Renderer renderer;
  const Frame frame = renderer.render(scene, {.size = {64, 64}, .format = PixelFormat::rgba});
  const auto code = [&](int x, int y, int channel) {
    return static_cast<int>(frame.plane(0).data[y * frame.plane(0).stride + 4 * x + channel]);
  };
  std::printf("green in a lamp: %d; alpha between lamps: %d\n", code(8, 8, 1), code(16, 16, 3));
  return code(8, 8, 1) == 153 && code(16, 16, 3) == 0 ? 0 : 1;
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
