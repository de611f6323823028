// The C API: an NV12 camera picture, keyed and set into a corner of a blue canvas.
//   cc main.c $(pkg-config --cflags --libs stagelight-core)

#include <stagelight/stagelight.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { width = 320, height = 180 };

static void check(stagelight_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", stagelight_error_message(error));
  stagelight_error_destroy(error);
  exit(EXIT_FAILURE);
}

// White above and green below. Stagelight calls `free` when it is done with the memory.
static stagelight_frame* capture(void) {
  unsigned char* luma = malloc(width * height * 3 / 2);
  if (luma == NULL) exit(EXIT_FAILURE);
  unsigned char* chroma = luma + width * height;
  for (int i = 0; i < width * height; ++i) {
    const bool is_white = i < width * height / 2;
    luma[i] = is_white ? 235 : 173;
    chroma[i / width / 2 * width + i % width] = is_white ? 128 : i % 2 == 0 ? 42 : 26;
  }
  const stagelight_frame_info info = {.width = width, .height = height, .format = "nv12"};
  const stagelight_plane planes[] = {{luma, width}, {chroma, width}};
  stagelight_frame* frame = NULL;
  check(stagelight_frame_wrap(&info, planes, free, luma, &frame));
  return frame;
}

static bool shows(stagelight_plane plane, int x, int y, const char* rgba) {
  return memcmp((const char*)plane.data + y * plane.stride + 4 * x, rgba, 4) == 0;
}

int main(void) {
  stagelight_renderer* renderer = NULL;
  check(stagelight_renderer_create(NULL, &renderer));

  stagelight_frame* camera = capture();
  stagelight_layer* layer = NULL;
  check(stagelight_layer_create("camera", &layer));
  check(stagelight_layer_set_frame(layer, camera));
  check(stagelight_layer_set_text(layer, "size", "50% auto"));
  check(stagelight_layer_add_effect(layer, "color_key"));
  check(stagelight_layer_set_numbers(layer, "effects.0.threshold", &(double){0.4}, 1));

  const stagelight_scene scene = {.layers = &layer, .layer_count = 1, .background = {0, 0, 1, 1}};
  const stagelight_output output = {.width = 1280, .height = 720, .format = "rgba"};
  stagelight_pending* pending = NULL;
  stagelight_frame* result = NULL;
  stagelight_plane plane;
  check(stagelight_submit(renderer, &scene, &output, &pending));
  check(stagelight_pending_wait(pending, &result));
  check(stagelight_frame_get_plane(result, 0, &plane));

  const bool is_right =
      shows(plane, 320, 90, "\xff\xff\xff\xff") && shows(plane, 320, 270, "\x00\x00\xff\xff");
  printf("%s on %s, by Stagelight %s\n", is_right ? "Keyed" : "Wrong pixels",
         stagelight_renderer_device_name(renderer), stagelight_version());

  stagelight_frame_destroy(result);
  stagelight_pending_destroy(pending);
  stagelight_layer_destroy(layer);
  stagelight_frame_destroy(camera);
  stagelight_renderer_destroy(renderer);
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
