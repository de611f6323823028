#pragma once

#include "shader/translation.hpp"

namespace stagelight::test {

/// Translates the input up to its first form feed. What follows that, or else the input again, is
/// the text of every file that it asks for.
template <class Translate>
int fuzz_translation(const std::uint8_t* data, std::size_t size, const Translate& translate) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::size_t cut = input.find('\f');
  const auto read = [&](const std::filesystem::path&) {
    return std::string(input.substr(cut + 1));
  };
  try {
    const shader::Translation translation =
        translate({input.substr(0, cut), "input", read, [](const auto&) { return true; }});
    for (const shader::Pass& pass : translation.program.passes) {
      if (pass.width) pass.width([](std::string_view) { return 1920.0; });
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good outcome.
  }
  return 0;
}

}  // namespace stagelight::test
