// Keeps only a picture's shape: for masks, shadows, choking and the matte view.

#ifdef CONSTANTS

struct MatteStep {
  int from_luma;  // Of the picture laid over black.
  float gain;
  float bias;
  int as_grey;  // Shows the matte instead of becoming its alpha.
  float color[3];
};

#endif
#ifdef FORMULAS

FORMULA Pixel apply(Pixel pixel, MatteStep step) {
  Real matte = pixel.alpha;
  if (step.from_luma != 0) matte = matte * bt709_luma(pixel.color);
  matte = saturate(matte * step.gain + step.bias);
  if (step.as_grey != 0) {
    Pixel shown = {grey(matte), splat(1.0f)};
    return shown;
  }
  Pixel tinted = {rgb(splat(step.color[0]), splat(step.color[1]), splat(step.color[2])), matte};
  return tinted;
}

#endif
