#include "media/sink.hpp"

#include "media/series.hpp"
#include "media/staging.hpp"

extern "C" {
#include <libavutil/opt.h>
}

namespace stagelight::media {
namespace {

namespace fs = std::filesystem;

/// An open file whose every write is checked, the last ones and the close too.
class OutputFile {
 public:
  OutputFile(const std::string& url, const std::string& name) : subject_("cannot write " + name) {
    check_io(avio_open(&file_, url.c_str(), AVIO_FLAG_WRITE));
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { avio_closep(&file_); }

  [[nodiscard]] AVIOContext* get() const { return file_; }

  /// Writes are buffered, so a failure can also lie in the file from an earlier call.
  void check_io(int status) const {
    check(file_ != nullptr && file_->error < 0 ? file_->error : status, subject_, ErrorCode::io);
  }

  void close() {
    avio_flush(file_);
    check_io(0);
    check_io(avio_closep(&file_));
  }

 private:
  std::string subject_;
  AVIOContext* file_ = nullptr;
};

/// Standard output, a pipe or a device is written directly; files are staged.
class Target {
 public:
  explicit Target(const std::string& path) : path_(path) {
    if (path == "-" || is_special_file(path_)) return;
    std::error_code ignored;
    if (fs::is_symlink(path_, ignored) && fs::exists(path_, ignored)) path_ = fs::canonical(path_);
    staging_.emplace(path_);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  [[nodiscard]] std::string url(const fs::path& file) const {
    return path_ == "-" ? "pipe:1"
                        : "file:" + (staging_ ? staging_->path_for(file) : file).string();
  }

  void publish(const fs::path& file) const {
    if (staging_) staging_->publish(file);
  }

 private:
  fs::path path_;
  std::optional<Staging> staging_;
};

class PictureSink final : public Sink {
 public:
  PictureSink(const OutputFormat& format, int first_number)
      : target_(format.destination.path),
        is_series_(format.kind == OutputKind::picture_series),
        first_number_(first_number) {}

  [[nodiscard]] bool needs_global_header() const override { return false; }

  void start(const AVCodecContext&, const AVCodecContext*, EncoderOptions& options) override {
    options.require_all_taken(false);
  }

  void write(AVPacket& packet, const AVCodecContext&) override {
    const fs::path path = name(count_++);
    OutputFile file(target_.url(path), path.string());
    avio_write(file.get(), packet.data, packet.size);
    file.close();
  }

  void finish() override {
    for (int index = 0; index < count_; ++index) target_.publish(name(index));
  }

 private:
  [[nodiscard]] fs::path name(int index) const {
    return is_series_ ? series_member(target_.path(), first_number_ + index) : target_.path();
  }

  Target target_;
  bool is_series_;
  int first_number_;
  int count_ = 0;
};

class ContainerSink final : public Sink {
 public:
  explicit ContainerSink(const OutputFormat& format)
      : format_(format), target_(format.destination.path) {
    AVFormatContext* muxer = nullptr;
    check(avformat_alloc_output_context2(&muxer, nullptr, format.muxer.c_str(),
                                         target_.url(target_.path()).c_str()),
          format.destination.path, ErrorCode::unsupported);
    muxer_.reset(muxer);
  }

  [[nodiscard]] bool needs_global_header() const override {
    return (muxer_->oformat->flags & AVFMT_GLOBALHEADER) != 0;
  }

  void start(const AVCodecContext& video, const AVCodecContext* sound,
             EncoderOptions& options) override {
    AVStream& picture = add_stream(video);
    picture.avg_frame_rate = video.framerate;
    picture.sample_aspect_ratio = video.sample_aspect_ratio;
    if (format_.rendered.color_space == ColorSpace::pq) add_hdr_metadata(format_.hdr, picture);
    if (sound != nullptr) add_stream(*sound);

    const std::string& path = format_.destination.path;
    file_.emplace(muxer_->url, path == "-" ? "to standard output" : path);
    muxer_->pb = file_->get();
    if (format_.muxer == "mp4" || format_.muxer == "mov") {
      // Apple's players take HEVC only under this tag.
      if (video.codec_id == AV_CODEC_ID_HEVC)
        picture.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
      // The index goes first, so that the file plays while it downloads; a pipe cannot go back.
      av_opt_set(muxer_.get(), "movflags",
                 is_special_file(path) ? "frag_keyframe+delay_moov" : "faststart",
                 AV_OPT_SEARCH_CHILDREN);
    }
    // Y4M calls everything over 8 bits unofficial.
    if (format_.muxer == "yuv4mpegpipe") muxer_->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    options.give(muxer_.get(), "");
    options.require_all_taken(sound != nullptr);
    file_->check_io(avformat_write_header(muxer_.get(), nullptr));
  }

  void write(AVPacket& packet, const AVCodecContext& encoder) override {
    const bool is_picture = encoder.codec_type == AVMEDIA_TYPE_VIDEO;
    packet.stream_index = is_picture ? 0 : 1;
    if (is_picture) packet.duration = 1;
    av_packet_rescale_ts(&packet, encoder.time_base,
                         muxer_->streams[packet.stream_index]->time_base);
    file_->check_io(av_interleaved_write_frame(muxer_.get(), &packet));
  }

  void finish() override {
    file_->check_io(av_write_trailer(muxer_.get()));
    muxer_->pb = nullptr;
    file_->close();
    target_.publish(target_.path());
  }

 private:
  struct Free {
    void operator()(AVFormatContext* muxer) const { avformat_free_context(muxer); }
  };

  AVStream& add_stream(const AVCodecContext& encoder) {
    AVStream& stream = *allocated(avformat_new_stream(muxer_.get(), nullptr));
    check(avcodec_parameters_from_context(stream.codecpar, &encoder), format_.destination.path);
    stream.time_base = encoder.time_base;
    return stream;
  }

  OutputFormat format_;
  Target target_;
  std::optional<OutputFile> file_;
  std::unique_ptr<AVFormatContext, Free> muxer_;
};

}  // namespace

std::unique_ptr<Sink> Sink::make(const OutputFormat& format, int first_number) {
  if (format.kind == OutputKind::video) return std::make_unique<ContainerSink>(format);
  return std::make_unique<PictureSink>(format, first_number);
}

}  // namespace stagelight::media
