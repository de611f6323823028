#include "source_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace stagelight;
  return test::fuzz_translation(
      data, size, [](const shader::SourceFile& file) { return shader::translate_obs(file, ""); });
}
