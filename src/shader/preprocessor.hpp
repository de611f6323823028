#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>

#include "shader/tokens.hpp"

namespace stagelight::shader {

/// The text of a file, or nothing if there is no such file.
using ReadFile = std::function<std::optional<std::string>(const std::filesystem::path&)>;

struct Preprocessed {
  Tokens tokens{};
  std::set<std::string, std::less<>> macros{};  ///< Those defined at the end.
  std::vector<std::string> extensions{};        ///< What followed each `#extension`.
};

/// C's preprocessor, after the directives in `prelude`. Doing it here rather than in the compiler
/// lets the dialects take out their own syntax, and bounds what a file can make of itself. A file
/// is included at most once, as in OBS, so includes cannot loop.
Preprocessed preprocess(std::string_view prelude, std::string_view text,
                        const std::filesystem::path& file, const ReadFile& read, Origins& origins);

}  // namespace stagelight::shader
