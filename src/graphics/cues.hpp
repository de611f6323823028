#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stagelight/color.hpp"

// The readers throw an Error that starts with `name` and the line.

namespace stagelight::graphics {

struct Cue {
  std::int64_t start_ms = 0;
  std::int64_t end_ms = 0;
  std::string ass_text{};  ///< With ASS's override tags and escapes.
};

/// Reads SubRip or WebVTT.
std::vector<Cue> read_cues(std::string_view text, std::string_view name);

/// libass skips or misreads a malformed event without a word; this refuses it.
void check_ass_script(std::string_view text, std::string_view name);

/// `BBGGRR`, as ASS spells a colour.
std::string ass_color(const Color& color);

}  // namespace stagelight::graphics
