// A colour-difference key.

#ifdef CONSTANTS

struct ChromaKeyStep {
  float screen[3];
  float first[3];
  float second[3];
  float gain;
  float despill;
};

#endif
#ifdef FORMULAS

FORMULA Pixel apply(Pixel pixel, ChromaKeyStep step) {
  Real amount = max(min(weighted(pixel.color, step.first[0], step.first[1], step.first[2]),
                        weighted(pixel.color, step.second[0], step.second[1], step.second[2])),
                    0.0f);
  Rgb screen = rgb(splat(step.screen[0]), splat(step.screen[1]), splat(step.screen[2]));
  pixel.color = minus(pixel.color, times(screen, amount * step.despill));
  pixel.alpha = pixel.alpha * saturate(1.0f - amount * step.gain);
  return pixel;
}

#endif
