#include "media/fingerprint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "media/series.hpp"
#include "stagelight/error.hpp"

extern "C" {
#include <libavutil/md5.h>
}

namespace stagelight::media {
namespace {

namespace fs = std::filesystem;

/// Evenly spread blocks, from the first byte to the last. They cover a file of up to 256 KiB.
std::string sample_of(const fs::path& file) {
  constexpr std::uintmax_t blocks = 16;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  std::string sample = std::to_string(size);
  std::string block(std::min<std::uintmax_t>(size, 16384), '\0');
  std::ifstream bytes(file, std::ios::binary);
  for (std::uintmax_t index = 0; index < blocks; ++index) {
    bytes.seekg(static_cast<std::streamoff>((size - block.size()) * index / (blocks - 1)));
    if (error || !bytes.read(block.data(), std::ssize(block)))
      throw Error(ErrorCode::io, file.string() + ": cannot be read");
    sample += block;
  }
  return sample;
}

std::string sizes_of_series(const fs::path& pattern) {
  std::string sizes;
  std::error_code ignored;
  for (const auto& [number, file] : series_members(pattern))
    sizes += fmt::format("{}:{} ", number, fs::file_size(file, ignored));
  return sizes;
}

}  // namespace

std::string fingerprint_of_text(std::string_view text) {
  std::array<std::uint8_t, 16> sum{};
  av_md5_sum(sum.data(), reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

std::string fingerprint_of_files(std::span<const fs::path> files) {
  std::map<fs::path, std::string> known;
  std::string all;
  for (const fs::path& file : files) {
    std::string& one = known[file];
    if (one.empty())
      one = fingerprint_of_text(is_series_input(file) ? sizes_of_series(file) : sample_of(file));
    all += one;
  }
  return fingerprint_of_text(all);
}

}  // namespace stagelight::media
