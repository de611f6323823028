#pragma once

// What the overlay shows. Call these while it draws.

#include "tuner.hpp"

namespace stagelight::app {

/// What the keys and the panel switch.
struct Modes {
  bool shows_panel = false;
  bool shows_help = false;
  bool shows_matte = false;
  bool is_picking = false;  ///< The next click on the picture sets the key's colour.
  bool wants_to_save = false;
};

/// `stats` has the window's own times and late frames added.
void declare_panel(Tuner& tuner, Modes& modes, const LiveStats& stats);

void declare_help();

/// At the foot of the window. Either may be empty.
void declare_messages(std::string_view mistake, std::string_view message);

}  // namespace stagelight::app
