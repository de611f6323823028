// Time for each output frame, with frames in flight. See docs/performance.md.

#include <benchmark/benchmark.h>
#include <libyuv/convert_argb.h>

#include <deque>

#include "workloads.hpp"

namespace stagelight::bench {
namespace {

struct Setting {
  std::string name;
  RendererOptions options;
  Residency residency = Residency::host;
};

void run(benchmark::State& state, const NamedWorkload& named, const Setting& setting) {
  Renderer renderer(setting.options);
  Workload workload = named.make(renderer);
  workload.output.residency = setting.residency;
  for (std::vector<Frame>& clip : workload.clips) {
    for (Frame& frame : clip)
      frame = setting.residency == Residency::device ? renderer.upload(frame) : frame;
  }

  int frame = 0;
  std::deque<PendingFrame> in_flight;
  const auto step = [&] {
    in_flight.push_back(renderer.submit(workload.at(frame++), workload.output));
    if (std::ssize(in_flight) < setting.options.frames_in_flight) return;
    in_flight.front().wait();
    in_flight.pop_front();
  };
  // Fills the pools and the queue, so that as many frames finish as start.
  while (frame < 2 * Workload::frames_per_clip) step();
  while (state.KeepRunning()) step();
  state.SetLabel(renderer.device().name);
}

void convert_with_libyuv(benchmark::State& state) {
  const Renderer renderer({.backend = Backend::cpu});
  const Workload workload = convert(renderer);
  const Frame rgba = renderer.allocate(frame_info(workload.output));
  const auto data = [](const Frame& frame, int plane) {
    return reinterpret_cast<std::uint8_t*>(frame.plane(plane).data);
  };
  const auto stride = [](const Frame& frame, int plane) {
    return static_cast<int>(frame.plane(plane).stride);
  };
  for (int frame = 0; state.KeepRunning(); ++frame) {
    const Frame& yuv = workload.clips[0][frame % Workload::frames_per_clip];
    libyuv::I420ToARGBMatrixFilter(data(yuv, 0), stride(yuv, 0), data(yuv, 1), stride(yuv, 1),
                                   data(yuv, 2), stride(yuv, 2), data(rgba, 0), stride(rgba, 0),
                                   &libyuv::kYuvH709Constants, yuv.size().width, yuv.size().height,
                                   libyuv::kFilterBilinear);
  }
}

void register_all() {
  std::vector<Setting> settings{{"cpu", {.backend = Backend::cpu}},
                                {"cpu_1_thread", {.backend = Backend::cpu, .threads = 1}}};
  if (devices().size() > 1) {
    settings.push_back({"vulkan_resident", {.backend = Backend::vulkan}, Residency::device});
    settings.push_back({"vulkan_host", {.backend = Backend::vulkan}});
  }
  const auto add = [](const std::string& name, const auto&... arguments) {
    benchmark::RegisterBenchmark(name.c_str(), arguments...)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  };
  for (const NamedWorkload& workload : workloads()) {
    for (const Setting& setting : settings) {
      if (workload.needs_vulkan && setting.options.backend == Backend::cpu) continue;
      add(workload.name + "/" + setting.name, run, workload, setting);
    }
  }
  add("convert/libyuv_1_thread", convert_with_libyuv);
}

}  // namespace
}  // namespace stagelight::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  stagelight::bench::register_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
