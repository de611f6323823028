// The element `stagelight`: GObject's plumbing, negotiation and buffers.

#include <gst/base/gstbasetransform.h>

#include <array>
#include <atomic>
#include <mutex>
#include <numeric>

#include "gstreamer/filter.hpp"
#include "gstreamer/video_info.hpp"
#include "stagelight/version.h"

namespace stagelight::gstreamer {
namespace {

GST_DEBUG_CATEGORY_STATIC(debug_category);
#define GST_CAT_DEFAULT debug_category

enum Property : guint { scene_property = 1, layer_property, backend_property };

struct Settings {
  std::string scene{};
  std::string layer = "main";
  Backend backend = Backend::automatic;
};

/// What exists between start and stop, on the streaming thread.
struct Stream {
  Renderer renderer;
  FilterScene scene;  ///< The last that had no mistake.
  std::optional<Size> stated_size{};
  std::optional<SceneFilter> filter{};
  GstVideoInfo input_video{};
  GstVideoInfo output_video{};
  FrameInfo input{};
  Output output{};
  bool may_pad_rows = false;  ///< Downstream reads strides from each buffer.
};

struct State {
  std::mutex mutex;  ///< For the settings.
  Settings settings;
  std::atomic<bool> has_new_scene = false;
  std::optional<Stream> stream;
};

struct Element {
  GstBaseTransform base;
  State* state;
};

State& state_of(gpointer element) { return *static_cast<Element*>(element)->state; }

template <class Class>
Class& parent_class() {
  return *static_cast<Class*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

Settings settings_of(gpointer element) {
  const std::scoped_lock lock(state_of(element).mutex);
  return state_of(element).settings;
}

Log log_of(GstBaseTransform* element) {
  return [element](LogLevel level, std::string_view message) {
    const std::string text(message);
    GST_CAT_LEVEL_LOG(debug_category,
                      level >= LogLevel::warning ? GST_LEVEL_WARNING : GST_LEVEL_INFO, element,
                      "%s", text.c_str());
  };
}

/// No exception may reach GStreamer's C. It becomes an error on the bus.
template <class Call>
gboolean reporting_errors(GstBaseTransform* element, const Call& call) {
  try {
    call();
    return TRUE;
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, LIBRARY, FAILED, ("%s", error.what()), (nullptr));
    return FALSE;
  }
}

FilterScene read_scene(GstBaseTransform* element) {
  const Settings settings = settings_of(element);
  return {settings.scene, settings.layer};
}

void play(GstBaseTransform* element, FilterScene scene) {
  Stream& stream = *state_of(element).stream;
  const GstVideoInfo& video = stream.output_video;
  // Video without a steady rate gets a clock that is fine enough for any display.
  FrameRate fps{120, 1};
  if (video.fps_n > 0) {
    const int common = std::gcd(video.fps_n, video.fps_d);
    fps = {video.fps_n / common, video.fps_d / common};
  }
  stream.filter = SceneFilter(scene, {.size = stream.output.size,
                                      .fps = fps,
                                      .renderer = &stream.renderer,
                                      .log = log_of(element)});
  stream.scene = std::move(scene);
}

/// A mistake in a scene that is set during playback keeps the one before.
void follow_new_scene(GstBaseTransform* element) {
  if (!state_of(element).has_new_scene.exchange(false)) return;
  try {
    play(element, read_scene(element));
  } catch (const Error& error) {
    GST_ELEMENT_WARNING(element, RESOURCE, SETTINGS, ("%s", error.what()), (nullptr));
  }
}

gboolean start(GstBaseTransform* element) {
  return reporting_errors(element, [&] {
    State& state = state_of(element);
    state.has_new_scene = false;
    const FilterScene scene = read_scene(element);
    const std::optional<Size> size = SceneFilter(scene, {}).stated_size();
    state.stream.emplace(Stream{
        Renderer({.backend = settings_of(element).backend, .log = log_of(element)}), scene, size});
    GST_INFO_OBJECT(element, "rendering on %s", state.stream->renderer.device().name.c_str());
  });
}

gboolean stop(GstBaseTransform* element) {
  state_of(element).stream.reset();
  return TRUE;
}

/// The size may change; format, colour and rate stay.
GstCaps* transform_caps(GstBaseTransform* /*element*/, GstPadDirection /*direction*/, GstCaps* caps,
                        GstCaps* filter) {
  GstCaps* other = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(other); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(other, i), "width", "height",
                                "pixel-aspect-ratio", nullptr);
  }
  if (filter != nullptr)
    gst_caps_take(&other, gst_caps_intersect_full(filter, other, GST_CAPS_INTERSECT_FIRST));
  return other;
}

/// Where downstream leaves a choice: the scene's size, or else the input's.
GstCaps* fixate_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                     GstCaps* other) {
  GstVideoInfo wanted;
  if (gst_video_info_from_caps(&wanted, caps) == FALSE) return gst_caps_fixate(other);
  const std::optional<Stream>& stream = state_of(element).stream;
  if (direction == GST_PAD_SINK && stream && stream->stated_size) {
    wanted.width = stream->stated_size->width;
    wanted.height = stream->stated_size->height;
    wanted.par_n = wanted.par_d = 1;
  }
  other = gst_caps_make_writable(gst_caps_truncate(other));
  GstStructure* fields = gst_caps_get_structure(other, 0);
  gst_structure_fixate_field_nearest_int(fields, "width", wanted.width);
  gst_structure_fixate_field_nearest_int(fields, "height", wanted.height);
  if (gst_structure_has_field(fields, "pixel-aspect-ratio") == FALSE)
    gst_structure_set(fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, wanted.par_n, wanted.par_d,
                      nullptr);
  gst_structure_fixate_field_nearest_fraction(fields, "pixel-aspect-ratio", wanted.par_n,
                                              wanted.par_d);
  return gst_caps_fixate(other);
}

gboolean set_caps(GstBaseTransform* element, GstCaps* input, GstCaps* output) {
  Stream& stream = *state_of(element).stream;
  if (gst_video_info_from_caps(&stream.input_video, input) == FALSE ||
      gst_video_info_from_caps(&stream.output_video, output) == FALSE) {
    return FALSE;
  }
  return reporting_errors(element, [&] {
    const FrameInfo result = frame_info_of(stream.output_video, output);
    stream.input = frame_info_of(stream.input_video, input);
    stream.input.sample_aspect /= result.sample_aspect;
    stream.output = output_for(result);
    play(element, stream.scene);
  });
}

gboolean propose_allocation(GstBaseTransform* /*element*/, GstQuery* /*decided*/, GstQuery* query) {
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return TRUE;
}

/// Results lie in the renderer's own pool, so downstream's is not used.
gboolean decide_allocation(GstBaseTransform* element, GstQuery* query) {
  state_of(element).stream->may_pad_rows =
      gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr) != FALSE;
  return TRUE;
}

/// The buffer stays mapped for as long as the frame lives.
Frame mapped(GstBuffer* buffer, GstVideoInfo& video, const FrameInfo& info) {
  auto mapping = std::make_unique<GstVideoFrame>();
  if (gst_video_frame_map(mapping.get(), &video, buffer, GST_MAP_READ) == FALSE)
    throw Error(ErrorCode::invalid_input, "a buffer does not hold the picture that its caps state");
  std::array<Plane, 4> planes{};
  for (int i = 0; i < format_traits(info.format).planes; ++i)
    planes[i] = {static_cast<std::byte*>(mapping->data[i]), mapping->info.stride[i]};
  return Frame::wrap(info, planes,
                     std::shared_ptr<GstVideoFrame>(mapping.release(), [](GstVideoFrame* frame) {
                       gst_video_frame_unmap(frame);
                       delete frame;
                     }));
}

/// The frame's own memory if downstream can read it as it lies, and else a copy.
GstBuffer* to_buffer(const Frame& frame, const GstVideoInfo& video, bool may_pad_rows) {
  const int count = format_traits(frame.format()).planes;
  std::byte* first = frame.plane(0).data;
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  gsize bytes = 0;
  bool is_usual = true;
  for (int i = 0; i < count; ++i) {
    offsets[i] = frame.plane(i).data - first;  // A result's planes lie in one block, in order.
    strides[i] = static_cast<gint>(frame.plane(i).stride);
    bytes = offsets[i] + frame.plane(i).stride * row_count(frame.format(), i, video.height);
    is_usual = is_usual && offsets[i] == video.offset[i] && strides[i] == video.stride[i];
  }
  if (!may_pad_rows && (!is_usual || bytes != video.size)) {
    auto* copy = static_cast<std::byte*>(g_malloc0(video.size));
    std::array<Plane, 4> planes{};
    for (int i = 0; i < count; ++i) planes[i] = {copy + video.offset[i], video.stride[i]};
    frame.copy_to(planes);
    return gst_buffer_new_wrapped(copy, video.size);
  }
  GstBuffer* buffer =
      gst_buffer_new_wrapped_full({}, first, bytes, 0, bytes, new Frame(frame),
                                  [](gpointer owner) { delete static_cast<Frame*>(owner); });
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, video.finfo->format,
                                 video.width, video.height, count, offsets.data(), strides.data());
  return buffer;
}

/// The base class calls this for the output's buffer, which here comes with its picture.
GstFlowReturn render(GstBaseTransform* element, GstBuffer* input, GstBuffer** output) {
  const gboolean is_done = reporting_errors(element, [&] {
    follow_new_scene(element);
    Stream& stream = *state_of(element).stream;
    const GstClockTime time =
        gst_segment_to_stream_time(&element->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(input));
    const double seconds = GST_CLOCK_TIME_IS_VALID(time) ? static_cast<double>(time) / 1e9 : 0;
    const Scene scene =
        stream.filter->scene_at(seconds, mapped(input, stream.input_video, stream.input));
    *output = to_buffer(stream.renderer.render(scene, stream.output), stream.output_video,
                        stream.may_pad_rows);
    parent_class<GstBaseTransformClass>().copy_metadata(element, input, *output);
  });
  return is_done != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  State& state = state_of(object);
  const std::scoped_lock lock(state.mutex);
  if (id == backend_property) {
    state.settings.backend = static_cast<Backend>(g_value_get_enum(value));
    return;
  }
  const char* text = g_value_get_string(value);
  (id == scene_property ? state.settings.scene : state.settings.layer) =
      text != nullptr ? text : "";
  state.has_new_scene = true;
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  const Settings settings = settings_of(object);
  if (id == backend_property) {
    g_value_set_enum(value, static_cast<gint>(settings.backend));
  } else {
    g_value_set_string(value, (id == scene_property ? settings.scene : settings.layer).c_str());
  }
}

void add_properties(GObjectClass& object) {
  static constexpr std::array<GEnumValue, 4> backends{
      {{static_cast<gint>(Backend::automatic), "A hardware GPU if there is one", "auto"},
       {static_cast<gint>(Backend::vulkan), "Vulkan, even a software driver", "vulkan"},
       {static_cast<gint>(Backend::cpu), "The CPU", "cpu"}}};
  // NOLINTBEGIN(*EnumCastOutOfRange): these are sets of bits.
  const auto live = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);
  const auto early = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY);
  // NOLINTEND(*EnumCastOutOfRange)
  object.set_property = set_property;
  object.get_property = get_property;
  g_object_class_install_property(
      &object, scene_property,
      g_param_spec_string("scene", "Scene", "The path of a scene file", "", live));
  g_object_class_install_property(
      &object, layer_property,
      g_param_spec_string("layer", "Layer", "The id of the layer that shows the input", "main",
                          live));
  g_object_class_install_property(
      &object, backend_property,
      g_param_spec_enum("backend", "Back end", "What renders",
                        g_enum_register_static("GstStagelightBackend", backends.data()), 0, early));
}

void init_class(gpointer own_class, gpointer /*data*/) {
  auto& object = *static_cast<GObjectClass*>(own_class);
  add_properties(object);
  object.finalize = [](GObject* element) {
    delete &state_of(element);
    parent_class<GObjectClass>().finalize(element);
  };

  auto* element = static_cast<GstElementClass*>(own_class);
  gst_element_class_set_static_metadata(element, "Stagelight", "Filter/Effect/Video",
                                        "Applies a scene: keys, layers, text and effects",
                                        "The Stagelight maintainers");
  GstCaps* caps = supported_caps();
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_caps_unref(caps);

  auto& transform = *static_cast<GstBaseTransformClass*>(own_class);
  transform.start = start;
  transform.stop = stop;
  transform.transform_caps = transform_caps;
  transform.fixate_caps = fixate_caps;
  transform.set_caps = set_caps;
  transform.propose_allocation = propose_allocation;
  transform.decide_allocation = decide_allocation;
  transform.prepare_output_buffer = render;
  // Without one, the base class would pass the input through.
  transform.transform = [](GstBaseTransform*, GstBuffer*, GstBuffer*) { return GST_FLOW_OK; };
}

gboolean init_plugin(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(debug_category, "stagelight", 0, "Stagelight");
  const GType type =
      g_type_register_static_simple(GST_TYPE_BASE_TRANSFORM, "GstStagelight",
                                    sizeof(GstBaseTransformClass), init_class, sizeof(Element),
                                    [](GTypeInstance* instance, gpointer) {
                                      auto* element = reinterpret_cast<Element*>(instance);
                                      element->state = new State;
                                      gst_base_transform_set_qos_enabled(&element->base, TRUE);
                                    },
                                    {});
  return gst_element_register(plugin, "stagelight", GST_RANK_NONE, type);
}

}  // namespace
}  // namespace stagelight::gstreamer

#define PACKAGE "stagelight"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, stagelight, "A real-time video compositor",
                  stagelight::gstreamer::init_plugin, STAGELIGHT_VERSION_STRING, "MIT/X11",
                  "Stagelight", "Unknown package origin")
