#include "source_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return stagelight::test::fuzz_translation(data, size, stagelight::shader::translate_isf);
}
