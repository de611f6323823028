// Keys that are a threshold on one measure of the colour.

#ifdef CONSTANTS

struct ColorKeyStep {
  float color[3];
  float threshold;
  float softness;
};

struct LumaKeyStep {
  float threshold;
  float softness;
  int invert;
};

#endif
#ifdef FORMULAS

FORMULA Real past_threshold(Real measure, float threshold, float softness) {
  if (softness > 0.0f) return saturate((measure - threshold) * (1.0f / softness));
  return pick(below(measure, threshold), splat(0.0f), splat(1.0f));
}

FORMULA Pixel apply(Pixel pixel, ColorKeyStep step) {
  Real r = pixel.color.r - step.color[0];
  Real g = pixel.color.g - step.color[1];
  Real b = pixel.color.b - step.color[2];
  Real kept = past_threshold(sqrt(r * r + g * g + b * b), step.threshold, step.softness);
  pixel.alpha = pixel.alpha * kept;
  return pixel;
}

FORMULA Pixel apply(Pixel pixel, LumaKeyStep step) {
  Real kept = past_threshold(saturate(bt709_luma(pixel.color)), step.threshold, step.softness);
  pixel.alpha = pixel.alpha * (step.invert != 0 ? 1.0f - kept : kept);
  return pixel;
}

#endif
