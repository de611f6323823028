// What gst-launch-1.0 cannot do: change the scene and the input's size while the element runs.
//   gstreamer_live_test PLUGIN

#include <gst/check/gstharness.h>

// The red of the result's first pixel, for a square of grey 100.
static int red_of(GstHarness* harness, int side) {
  gchar* caps =
      g_strdup_printf("video/x-raw,format=RGBx,width=%d,height=%d,framerate=0/1", side, side);
  gst_harness_set_src_caps_str(harness, caps);
  g_free(caps);
  const gsize bytes = (gsize)4 * side * side;
  GstBuffer* input = gst_buffer_new_allocate(NULL, bytes, NULL);
  gst_buffer_memset(input, 0, 100, bytes);
  GST_BUFFER_PTS(input) = 7;
  GstBuffer* output = gst_harness_push_and_pull(harness, input);
  g_assert_cmpuint(gst_buffer_get_size(output), ==, bytes);
  g_assert_cmpuint(GST_BUFFER_PTS(output), ==, 7);
  guint8 red = 0;
  gst_buffer_extract(output, 0, &red, 1);
  gst_buffer_unref(output);
  return red;
}

static void set_scene(GstHarness* harness, const char* json) {
  g_assert_true(g_file_set_contents("live.json", json, -1, NULL));
  g_object_set(harness->element, "scene", "live.json", NULL);
}

int main(int argc, char** argv) {
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init(&argc, &argv);
  g_assert_nonnull(gst_plugin_load_file(argv[1], NULL));
  GstHarness* harness = gst_harness_new("stagelight");
  GstBus* bus = gst_bus_new();
  gst_element_set_bus(harness->element, bus);
  g_assert_cmpint(red_of(harness, 8), ==, 100);

  set_scene(harness, "{\"layers\": [{\"id\": \"main\"}, {\"color\": \"white\"}]}");
  g_assert_cmpint(red_of(harness, 8), ==, 255);
  g_assert_cmpint(red_of(harness, 16), ==, 255);

  // A mistake keeps the scene before, even through a change of size.
  set_scene(harness, "{\"layers\": [");
  g_assert_cmpint(red_of(harness, 16), ==, 255);
  g_assert_nonnull(gst_bus_pop_filtered(bus, GST_MESSAGE_WARNING));
  g_assert_cmpint(red_of(harness, 8), ==, 255);
  gst_harness_teardown(harness);
  return 0;
}
