#pragma once

#include <map>
#include <utility>

#include "timeline/playbacks.hpp"

namespace stagelight::timeline {

/// Evaluates a model's layers at one instant.
class Pictures {
 public:
  explicit Pictures(const TimelineOptions& options)
      : playbacks_(options.renderer), log_(options.log) {}

  std::vector<Layer> layers_at(const std::vector<Node>& nodes, Clock clock, Vec2 canvas);

 private:
  /// Painters by layer. One that a frame does not use is dropped, and with it its picture.
  template <class Painter>
  struct Painters {
    std::map<const Node*, Painter> used;
    std::map<const Node*, Painter> earlier;

    template <class... Arguments>
    Painter& of(const Node& node, const Arguments&... arguments) {
      used.insert(earlier.extract(&node));
      return used.try_emplace(&node, arguments...).first->second;
    }
    void end_frame() { earlier = std::exchange(used, {}); }
  };

  // Each takes the parent's clock and box.
  std::vector<Layer> stack(const std::vector<Node>& nodes, Clock clock, Vec2 parent);
  std::optional<Layer> evaluate(const Node& node, Clock clock, Vec2 parent);

  std::optional<Source> source_of(const Node& node, Clock own, Clock source, Vec2 box);
  Effect effect_of(const EffectNode& node, Clock own, Vec2 box);

  /// Announces the files that `node` shows at the start of its source, `wait` from now.
  void expect(const Node& node, Time own_time, Time wait);

  Playbacks playbacks_;
  Painters<TextPainter> texts_;
  Painters<ShapePainter> shapes_;
  Log log_;
};

}  // namespace stagelight::timeline
