#include "stagelight/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>

#include "media/channel.hpp"
#include "media/series.hpp"
#include "media/staging.hpp"
#include "media/writer.hpp"
#include "timeline/place.hpp"
#include "timeline/state.hpp"

namespace stagelight {
namespace {

namespace fs = std::filesystem;
using media::OutputFormat;
using media::OutputKind;
using timeline::fail;

std::int64_t count_frames(const Canvas& canvas, const ExportOptions& options,
                          const OutputFormat& format) {
  if (options.first_frame < 0 || options.frames.value_or(1) < 1) {
    fail("", "the part to render holds no frame", ErrorCode::usage);
  }
  std::optional<std::int64_t> frames = format.kind == OutputKind::picture ? 1 : options.frames;
  if (canvas.frames) {
    const std::int64_t left = *canvas.frames - options.first_frame;
    if (left < 1) {
      const double fps = canvas.fps.per_second();
      fail("",
           fmt::format("the start, {:g} s, is at or past the end, {:g} s",
                       static_cast<double>(options.first_frame) / fps,
                       static_cast<double>(*canvas.frames) / fps),
           ErrorCode::usage);
    }
    frames = std::min(frames.value_or(left), left);
  }
  if (!frames) {
    fail("",
         "nothing in the scene ends; give the canvas a \"duration\", or use --duration or --frames",
         ErrorCode::usage);
  }
  if (format.kind == OutputKind::picture_series && *frames >= INT32_MAX - options.first_frame) {
    fail(format.destination.path, "there are too many pictures to number",
         ErrorCode::limit_exceeded);
  }
  return *frames;
}

/// The files that the export would replace.
std::vector<fs::path> earlier_outputs(const OutputFormat& format, std::int64_t first_number,
                                      std::int64_t frames) {
  const fs::path path = format.destination.path;
  std::vector<fs::path> files;
  std::error_code ignored;
  if (format.kind == OutputKind::picture_series) {
    for (const auto& [number, file] : media::series_members(path)) {
      if (number >= first_number && number - first_number < frames) files.push_back(file);
    }
  } else if (format.kind != OutputKind::nothing && path != "-" && fs::exists(path, ignored) &&
             !media::is_special_file(path)) {
    files.push_back(path);
  }
  return files;
}

void protect(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs,
             bool overwrite) {
  if (outputs.empty()) return;
  // An output is replaced by renaming, so another hard link to an input does the input no harm.
  std::set<fs::path> read;
  std::error_code ignored;
  for (const fs::path& input : inputs) {
    read.insert(fs::canonical(input, ignored));
    if (!media::is_series_input(input)) continue;
    for (const auto& member : media::series_members(input))
      read.insert(fs::canonical(member.second, ignored));
  }
  const auto is_same = [&](const fs::path& input) {
    return fs::equivalent(input, outputs.front(), ignored);
  };
  for (const fs::path& output : outputs) {
    if (read.contains(fs::canonical(output, ignored)) ||
        (outputs.size() == 1 && std::ranges::any_of(read, is_same))) {
      fail(output.string(), "is also an input, and is never replaced; choose another name",
           ErrorCode::io);
    }
    if (fs::is_directory(output, ignored)) fail(output.string(), "is a folder", ErrorCode::io);
  }
  if (!overwrite)
    fail(outputs.front().string(), "already exists; use -y to replace it", ErrorCode::io);
}

/// That of the brightest PQ source. Without one, the usual 1000-nit display, which holds SDR and
/// HLG.
media::HdrMetadata mastering_of(const timeline::Model& model) {
  media::HdrMetadata hdr;
  timeline::for_each_node(
      model.layers,
      [&](const timeline::Node& node) {
        const auto* source = std::get_if<timeline::FileSource>(&node.source);
        if (source != nullptr && peak_nits(source->file->hdr) > peak_nits(hdr))
          hdr = source->file->hdr;
      },
      false);
  if (!media::is_plausible_peak(hdr.max_cll_nits)) hdr.max_cll_nits = hdr.max_fall_nits = 0;
  if (!media::is_plausible_peak(hdr.display_max_nits)) {
    hdr.display_min_nits = 0.005;
    hdr.display_max_nits = std::max(1000.0, peak_nits(hdr));
  }
  return hdr;
}

void explain(const OutputFormat& format, const Canvas& canvas, const Log& log) {
  if (!log) return;
  const Size size = format.encoded_size;
  if (size != canvas.size) {
    log(LogLevel::warning, fmt::format("{} needs an even size, so {}x{} is extended to {}x{}",
                                       format.destination.codec, canvas.size.width,
                                       canvas.size.height, size.width, size.height));
  }
  if (format.rendered.color_space != canvas.color_space) {
    log(LogLevel::warning, format.destination.path + " cannot hold HDR, so it is rendered as SDR");
  }
  log(LogLevel::debug, fmt::format("{}: {}x{}, {} fps, {} {}, sound: {}", format.destination.path,
                                   size.width, size.height, to_string(format.fps),
                                   format.destination.codec, format.destination.pixel_format,
                                   format.has_sound ? format.destination.audio_codec : "none"));
}

/// Encodes on a thread of its own, which also mixes the sound and does all the writing.
class Encoding {
 public:
  Encoding(const OutputFormat& format, Timeline& timeline, std::int64_t first_frame)
      : result_(std::async(std::launch::async, [this, &format, &timeline, first_frame] {
          try {
            run(format, timeline, first_frame);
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
  void run(const OutputFormat& format, Timeline& timeline, std::int64_t first_frame) {
    media::block_write_signals();
    const std::int64_t first_sample = media::to_samples(media::frame_time(first_frame, format.fps));
    const auto sound = [&](std::int64_t sample, std::span<float> samples) {
      timeline.mix(first_sample + sample, samples);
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

Progress export_timeline(Timeline& timeline, Renderer& renderer, const Destination& destination,
                         const ExportOptions& options) {
  const Canvas& canvas = timeline.canvas();
  const timeline::Model& model = timeline.state().model;
  OutputFormat format = media::choose_output_format(destination, canvas);
  format.hdr = mastering_of(model);
  Progress progress{.frames_total = count_frames(canvas, options, format)};
  protect(earlier_outputs(format, options.first_frame + 1, progress.frames_total), model.inputs,
          destination.overwrite);
  explain(format, canvas, options.log);

  Encoding encoding(format, timeline, options.first_frame);
  while (progress.frames_done < progress.frames_total &&
         (!options.on_progress || options.on_progress(progress))) {
    const Scene scene = timeline.scene_at(options.first_frame + progress.frames_done);
    const bool is_taken = encoding.add(
        timeline::at_place(model.name, [&] { return renderer.submit(scene, format.rendered); }));
    ++progress.frames_done;
    if (!is_taken) break;
  }
  if (progress.frames_done > 0) encoding.finish();
  return progress;
}

}  // namespace stagelight
