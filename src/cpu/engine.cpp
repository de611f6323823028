#include "cpu/engine.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "cpu/kernels.hpp"
#include "image/pool.hpp"

namespace stagelight::cpu {
namespace {

using Block = std::shared_ptr<std::byte>;

class Job final : public detail::Job {
 public:
  explicit Job(std::future<Frame> result) : result_(std::move(result)) {}

  [[nodiscard]] bool is_ready() const override {
    return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  Frame wait() override { return result_.get(); }

 private:
  std::shared_future<Frame> result_;
};

int thread_count(int wanted) {
  const int cores = tbb::info::default_concurrency();
  return wanted > 0 ? std::min(wanted, cores) : cores;
}

void require_on_host(const Frame& frame) {
  if (frame.residency() == Residency::device) {
    throw Error(ErrorCode::usage,
                "the CPU back end cannot read a frame that is on a GPU; download it "
                "with the renderer that made it");
  }
}

/// Runs one graph at a time on a thread of its own, which joins the arena's workers.
class Engine final : public plan::Engine {
 public:
  explicit Engine(const RendererOptions& options)
      : device_(describe_device(options.threads)),
        most_in_flight_(options.frames_in_flight),
        arena_(thread_count(options.threads)),
        worker_([this] { work(); }) {}

  ~Engine() override {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
    }
    changed_.notify_all();
    worker_.join();
  }

  std::shared_ptr<detail::Job> submit(std::shared_ptr<const plan::Graph> graph) override {
    for (const plan::Image& image : graph->images) {
      if (const auto* frame = std::get_if<Frame>(&image.origin)) require_on_host(*frame);
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return std::ssize(queue_) < most_in_flight_; });
    auto job =
        std::make_shared<Job>(queue_.emplace_back(Request{std::move(graph)}).result.get_future());
    changed_.notify_all();
    return job;
  }

  Block lend(std::size_t bytes) override {
    const auto piece = pool_->acquire(bytes);
    return {piece, piece->slab->get() + piece->offset};
  }

  Frame upload(const Frame& frame) override { return download(frame); }

  Frame download(const Frame& frame) override {
    require_on_host(frame);
    return frame;
  }

  [[nodiscard]] const DeviceInfo& device() const override { return device_; }

  [[nodiscard]] RendererCounters counters() const override {
    return {.frames = frames_,
            .passes_run = passes_run_,
            .passes_reused = passes_reused_,
            .allocations = pool_->allocations()};
  }

 private:
  struct Request {
    std::shared_ptr<const plan::Graph> graph;
    std::promise<Frame> result{};
  };

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return is_closing_ || !queue_.empty(); });
      if (queue_.empty()) return;
      Request request = std::move(queue_.front());
      lock.unlock();
      finish(std::move(request));
      lock.lock();
      queue_.pop_front();
      changed_.notify_all();
    }
  }

  void finish(Request request) {
    try {
      Frame frame = arena_.execute([&] { return render(*request.graph); });
      request.graph.reset();  // Whoever waits may count on their planes having been released.
      request.result.set_value(std::move(frame));
    } catch (...) {
      results_.clear();  // Some were never filled.
      request.result.set_exception(std::current_exception());
    }
  }

  Frame render(const plan::Graph& graph) {
    results_.next_frame();
    pool_->tick();
    views_.assign(graph.images.size(), {});
    const auto view_in = [&](plan::ImageId id, const Block& block) {
      const plan::Image& image = graph.images[id];
      views_[id] = {image, image::Packing(image.layout, image.size).planes_at(block.get())};
    };
    const std::vector<plan::ImageId> order = graph.schedule([&](plan::ImageId id) {
      if (const auto* frame = std::get_if<Frame>(&graph.images[id].origin)) {
        std::array<Plane, 4> planes{};
        for (int i = 0; i < format_traits(frame->format()).planes; ++i) planes[i] = frame->plane(i);
        views_[id] = {graph.images[id], planes};
      } else if (const Block* kept = results_.find(graph.images[id].key)) {
        view_in(id, *kept);
        ++passes_reused_;
      }
      return views_[id].layout != nullptr;
    });

    Block output;
    std::vector<plan::ImageId> fresh;
    for (const plan::ImageId id : order) {
      const plan::Image& image = graph.images[id];
      const auto allocate = [&] {
        fresh.push_back(id);
        return lend(image::Packing(image.layout, image.size).bytes + slack_bytes);
      };
      view_in(id,
              id == graph.result() ? output = allocate() : results_.find_or(image.key, allocate));
    }
    for (const std::vector<plan::ImageId>& wave : graph.waves(fresh)) run_together(graph, wave);
    passes_run_ += fresh.size();
    ++frames_;
    return image::packed_frame(frame_info(graph.output), output);
  }

  void run_together(const plan::Graph& graph, const std::vector<plan::ImageId>& wave) {
    tbb::parallel_for_each(wave, [&](plan::ImageId id) {
      std::visit(
          [&]<class Origin>(const Origin& origin) {
            if constexpr (!std::is_same_v<Origin, Frame> &&
                          !std::is_same_v<Origin, plan::RasterPass>)
              run(origin, views_, views_[id]);
          },
          graph.images[id].origin);
    });
  }

  DeviceInfo device_;
  int most_in_flight_;
  std::shared_ptr<image::Pool<Block>> pool_ =
      std::make_shared<image::Pool<Block>>(image::allocate_aligned);
  std::atomic<std::uint64_t> frames_ = 0;
  std::atomic<std::uint64_t> passes_run_ = 0;
  std::atomic<std::uint64_t> passes_reused_ = 0;

  // The worker's own.
  tbb::task_arena arena_;
  plan::Recent<Block> results_{frames_to_keep};
  std::vector<ImageView> views_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> queue_;  ///< The front stays until it is finished.
  bool is_closing_ = false;
  std::thread worker_;
};

}  // namespace

ImageView::ImageView(const plan::Image& image, const std::array<Plane, 4>& image_planes)
    : layout(&image.layout), size(image.size), planes(image_planes) {
  for (int i = 0; i < layout->channel_count(); ++i) {
    const image::Channel& channel = layout->channels[i];
    const Plane& plane = planes[channel.plane];
    const Size samples = layout->channel_size(i, size);
    const std::byte* last_row =
        plane.data + std::max<std::ptrdiff_t>(plane.stride * (samples.height - 1), 0);
    channels[i] = {channel,      layout->type,
                   samples,      plane.data + channel.offset_bytes,
                   plane.stride, last_row + layout->row_bytes(channel.plane, size.width)};
  }
}

DeviceInfo describe_device(int threads) {
  const int count = thread_count(threads);
  return {Backend::cpu, instruction_set(),
          fmt::format("{} thread{}", count, count == 1 ? "" : "s")};
}

std::unique_ptr<plan::Engine> make_engine(const RendererOptions& options) {
  return std::make_unique<Engine>(options);
}

}  // namespace stagelight::cpu
