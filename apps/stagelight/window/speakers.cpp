#include "speakers.hpp"

#include <utility>
#include <vector>

#include "stagelight/timeline.hpp"

namespace stagelight::app {
namespace {

constexpr Uint32 bytes_per_sample = 2 * sizeof(float);

/// Covers the wait for the show's next block, and the device's taking one of its own.
constexpr Uint32 reserve = sample_rate * 25 / 1000;

}  // namespace

void Speakers::open(const Log& log) {
  if (std::exchange(has_tried_, true)) return;
  SDL_AudioSpec wanted{};
  wanted.freq = sample_rate;
  wanted.format = AUDIO_F32SYS;
  wanted.channels = 2;
  wanted.samples = 512;
  if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
    device_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
  if (device_ == 0)
    return log(LogLevel::warning, std::string("cannot play sound: ") + SDL_GetError());
  SDL_PauseAudioDevice(device_, 0);
}

void Speakers::play(std::span<const float> samples) {
  const SDL_AudioDeviceID device = device_;
  if (device == 0 || samples.empty()) return;
  const auto queue = [&](std::span<const float> sound) {
    SDL_QueueAudio(device, sound.data(), static_cast<Uint32>(sound.size_bytes()));
  };
  const Uint32 queued = SDL_GetQueuedAudioSize(device) / bytes_per_sample;
  if (queued == 0 || queued > 5 * reserve) {
    SDL_ClearQueuedAudio(device);
    queue(std::vector<float>(2 * std::size_t{reserve}));
    queued_on_average_ = reserve;
  }
  // The device's clock is not ours. One sample more or less in a block makes up for that unheard.
  queued_on_average_ += (queued - queued_on_average_) / 100;
  queue(samples.first(samples.size() - (queued_on_average_ > 1.25 * reserve ? 2 : 0)));
  if (queued_on_average_ < 0.75 * reserve) queue(samples.last(2));
}

}  // namespace stagelight::app
