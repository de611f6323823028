#include "effect/chroma_key.hpp"

#include <algorithm>
#include <numeric>

namespace stagelight::effect {

Step step_of(const ChromaKey& key) {
  const Color color = key.screen ? key.screen->color : *key.color;
  const std::array screen{static_cast<float>(color.r), static_cast<float>(color.g),
                          static_cast<float>(color.b)};
  std::array order{0, 1, 2};
  std::ranges::sort(order, {}, [&](int i) { return screen[i]; });
  const auto [low, middle, high] = order;
  const bool is_secondary = screen[high] - screen[middle] < screen[middle] - screen[low];

  formulas::ChromaKeyStep constants{};
  constants.gain = static_cast<float>(1 / (1.001 - key.threshold) + 0.6);
  constants.despill = static_cast<float>(key.despill);
  for (int i = 0; i < 3; ++i) constants.screen[i] = screen[i] - screen[is_secondary ? low : middle];
  Step step{.name = "chroma_key", .is_key = true};
  const auto difference = [&](float(&form)[3], int more, int less) {
    form[more] = 1 / std::max(screen[more] - screen[less], 0.01F);
    form[less] = -form[more];
    step.regions.clear.push_back({{form[0], form[1], form[2]}, -1 / constants.gain});
    step.regions.kept.push_back({{-form[0], -form[1], -form[2]}, 0});
  };
  difference(constants.first, high, low);
  difference(constants.second, is_secondary ? middle : high, is_secondary ? low : middle);
  step.formula = constants;
  return step;
}

}  // namespace stagelight::effect
