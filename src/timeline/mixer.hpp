#pragma once

#include <map>
#include <utility>

#include "media/sound_reader.hpp"
#include "timeline/model.hpp"

namespace stagelight::timeline {

/// Mixes the sound of a model's layers. A file is open only while its layer is heard.
class Mixer {
 public:
  void mix(const std::vector<Node>& nodes, std::int64_t first_sample, std::span<float> samples);

 private:
  /// Samples count on the parent's clock here, and on the source's in `read_source`.
  void add(const Node& node, std::int64_t first, std::span<float> samples);
  void read_source(const Node& node, std::int64_t first, std::span<float> samples);

  std::map<const Node*, media::SoundReader> readers_;
  std::map<const Node*, media::SoundReader> earlier_readers_;
};

}  // namespace stagelight::timeline
