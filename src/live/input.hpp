#pragma once

#include <deque>
#include <thread>

#include "live/address.hpp"
#include "live/sound_ring.hpp"
#include "media/network.hpp"

namespace stagelight::live {

using media::Time;

/// A live source, read on a thread of its own and opened again whenever it fails. All times are
/// those of media::now. Any thread may call it.
class Input {
 public:
  struct Picture {
    Frame frame{};
    Time due{};
    std::optional<Time> arrival{};  ///< Only the first time that it is given.
  };

  /// Returns at once. `lender` may be null.
  Input(Address address, const Renderer* lender, Log log);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] bool is_connected() const { return is_connected_; }

  /// Waits, for some seconds from its start, for the first frame, and throws if the source can
  /// never work. A stream that is merely not there yet is waited for longer if it `is_needed`.
  void wait_until_open(bool is_needed);

  /// As a file without a length. Until the first frame, it has neither picture nor sound.
  [[nodiscard]] std::shared_ptr<const media::File> description() const;

  /// The newest that is due, or else the one last given.
  Picture picture_at(Time time);

  void read_sound(std::int64_t first, std::span<float> samples) const {
    sound_.read(first, samples);
  }

 private:
  class Reading;

  void keep_open();
  void add(Picture picture);

  /// False if the input is being closed.
  bool sleep_until(Time time);

  Address address_;
  std::string name_;
  const Renderer* lender_;
  Log log_;
  std::shared_ptr<media::Warnings> warnings_;
  Time started_at_ = media::now();
  media::Watchdog watchdog_;
  SoundRing sound_;
  std::atomic<bool> is_connected_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const media::File> description_;
  bool has_opened_ = false;
  bool has_failed_ = false;
  std::exception_ptr refusal_;
  std::deque<Picture> waiting_;
  Picture current_;

  std::jthread thread_;
};

}  // namespace stagelight::live
