#include "stagelight/export.hpp"

#include <algorithm>
#include <future>
#include <list>

#include "access.hpp"
#include "media/channel.hpp"
#include "media/staging.hpp"
#include "timeline/outputs.hpp"
#include "timeline/place.hpp"
#include "timeline/state.hpp"

namespace stagelight {
namespace {

using media::OutputFormat;
using media::OutputKind;
using timeline::fail;

/// Encodes on a thread of its own, which also mixes the sound and does all the writing.
class Encoding {
 public:
  Encoding(const OutputFormat& format, const timeline::Model& model, std::int64_t first_frame)
      : result_(std::async(std::launch::async, [this, format, &model, first_frame] {
          try {
            run(format, model, first_frame);
          } catch (...) {
            pictures_.close();
            throw;
          }
        })) {}

  /// Unless `finish` came first, the output is discarded.
  ~Encoding() { pictures_.close(); }

  /// False if encoding has failed: `finish` then throws the reason.
  bool add(PendingFrame picture) { return pictures_.push(std::move(picture)); }

  void finish() {
    is_complete_ = true;
    pictures_.close();
    result_.get();
  }

 private:
  void run(const OutputFormat& format, const timeline::Model& model, std::int64_t first_frame) {
    media::block_write_signals();
    const std::int64_t first_sample = media::to_samples(media::frame_time(first_frame, format.fps));
    timeline::Mixer mixer;
    const auto sound = [&](std::int64_t sample, std::span<float> samples) {
      mixer.mix(model.layers, first_sample + sample, samples, 0);
    };
    media::Writer writer(format, sound, static_cast<int>(first_frame + 1));
    while (const auto picture = pictures_.pop()) writer.write(picture->wait());
    if (is_complete_) writer.finish();
  }

  media::Channel<PendingFrame> pictures_{3};
  std::atomic<bool> is_complete_ = false;
  std::future<void> result_;  ///< Last, so that it waits for the thread before the rest goes.
};

}  // namespace

ExportProgress export_timeline(Timeline& timeline, Renderer& renderer,
                               const Destination& destination, const ExportOptions& options) {
  return export_to_all(timeline, renderer, {&destination, 1}, options);
}

ExportProgress export_to_all(Timeline& timeline, Renderer& renderer,
                             std::span<const Destination> destinations,
                             const ExportOptions& options) {
  const timeline::Model& model = detail::Access::inside(timeline).model;
  if (destinations.empty()) fail("", "there is no destination", ErrorCode::usage);
  if (model.is_live || std::ranges::any_of(destinations, is_stream, &Destination::path))
    fail("", "live sources and streams run in real time, in a LiveShow", ErrorCode::usage);
  std::vector<OutputFormat> formats = timeline::plan_outputs(
      destinations, model, model.output, options.first_frame, options.frames, options.log);
  // Single pictures go last, and drop out after the first frame.
  const std::size_t lasting =
      std::ranges::partition(
          formats, [](const OutputFormat& format) { return format.kind != OutputKind::picture; })
          .begin() -
      formats.begin();
  const auto frames = timeline::frames_to_render(model.output, options.first_frame,
                                                 lasting == 0 ? 1 : options.frames);
  if (!frames) {
    fail("",
         "nothing in the scene ends; give the canvas a \"duration\", or use --duration or --frames",
         ErrorCode::usage);
  }

  ExportProgress progress{.frames_total = *frames};
  std::list<Encoding> encodings;
  for (const OutputFormat& format : formats)
    encodings.emplace_back(format, model, options.first_frame);
  while (progress.frames_done < progress.frames_total &&
         (!options.on_progress || options.on_progress(progress))) {
    const Scene scene = timeline.scene_at(options.first_frame + progress.frames_done);
    const auto pictures = timeline::at_place(
        model.name, [&] { return timeline::submit_for_each(renderer, scene, formats); });
    auto encoding = encodings.begin();
    for (const PendingFrame& picture : pictures) {
      if (!encoding->add(picture)) encoding->finish();
      ++encoding;
    }
    ++progress.frames_done;
    formats.resize(lasting);
  }
  if (progress.frames_done > 0) std::ranges::for_each(encodings, &Encoding::finish);
  return progress;
}

}  // namespace stagelight
