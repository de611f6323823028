#pragma once

#include <list>
#include <stop_token>
#include <string>

#include "stagelight/live.hpp"

namespace stagelight::app {

/// Where --control takes its commands from: standard input for "-", else a Unix socket.
class Control {
 public:
  /// Throws if the socket cannot be made. One that a dead process left behind is replaced.
  explicit Control(std::string path);
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  ~Control();

  /// Answers any number of clients, one command at a time.
  void serve(LiveShow& show, const std::stop_token& stop);

 private:
  /// Closed with its owner.
  struct Descriptor {
    explicit Descriptor(int opened = -1) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  struct Client {
    explicit Client(int opened) : input(opened) {}

    Descriptor input;
    std::string unread;
    bool is_too_long = false;  ///< The line at hand is, and is skipped.
  };

  void listen();

  /// Both return false once the client is gone.
  bool read_from(Client& client, LiveShow& show) const;
  [[nodiscard]] bool answer(const Client& client, std::string line) const;

  std::string path_;
  Descriptor listener_;
  std::list<Client> clients_;
};

}  // namespace stagelight::app
