#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// Short names for contents, the same on every machine. They catch mistakes, and not forgeries.

namespace stagelight::media {

std::string fingerprint_of_text(std::string_view text);

/// Of their sizes and their bytes, but not their names. A large file is only sampled, and the
/// pictures of a series are only measured.
std::string fingerprint_of_files(std::span<const std::filesystem::path> files);

}  // namespace stagelight::media
