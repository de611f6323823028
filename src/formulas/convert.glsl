// From one transfer curve and gamut to another, with tone mapping.

#ifdef CONSTANTS

struct ConvertStep {
  int from_curve;
  int to_curve;
  float gamut[9];
  int maps_tone;
  float luminance[3];  // Weights in the new gamut.
  float knee;
  float source_peak;
  float ceiling;
  // Above the knee, the tone curve is a polynomial in `fourth root * root_scale + root_offset`.
  float root_scale;
  float root_offset;
  float tone[8];
};

#endif
#ifdef FORMULAS

FORMULA Rgb into_gamut(Rgb light, ConvertStep step) {
  light = transformed(light, step.gamut);
  Real least = smallest(light);
  if (step.maps_tone == 0 || !any(below(least, 0.0f))) return light;
  // Toward grey of the same luminance, just far enough.
  Real y = max(weighted(light, step.luminance[0], step.luminance[1], step.luminance[2]), 1e-9f);
  return pick(below(least, 0.0f), mixed(grey(y), light, y / (y - min(least, 0.0f))), light);
}

FORMULA Rgb into_range(Rgb light, ConvertStep step) {
  if (step.maps_tone != 0) {
    Real most = max(largest(light), step.knee);
    Real x = sqrt(sqrt(min(most, step.source_peak))) * step.root_scale + step.root_offset;
    // By Estrin's scheme, which halves the wait for the result.
    Real square = x * x;
    Real low = (x * step.tone[3] + step.tone[2]) * square + (x * step.tone[1] + step.tone[0]);
    Real high = (x * step.tone[7] + step.tone[6]) * square + (x * step.tone[5] + step.tone[4]);
    light = times(light, (high * (square * square) + low) / most);
  }
  return clamped(light, 0.0f, step.ceiling);
}

FORMULA Pixel apply(Pixel pixel, ConvertStep step) {
  Rgb light = into_range(into_gamut(to_linear(step.from_curve, pixel.color), step), step);
  pixel.color = from_linear(step.to_curve, light);
  return pixel;
}

// ITU-R BT.2087.
FORMULA Rgb bt709_to_bt2020(Rgb v) {
  return rgb(weighted(v, 0.6274f, 0.3293f, 0.0433f), weighted(v, 0.0691f, 0.9195f, 0.0114f),
             weighted(v, 0.0164f, 0.088f, 0.8956f));
}

// A key saw `hdr` as `seen` and made `keyed` of it. Makes the same change to the HDR pixel.
FORMULA Pixel carry_to_hdr(Rgb hdr, int curve, Rgb seen, Pixel keyed) {
  Rgb difference = minus(keyed.color, seen);
  Mask changed = above(max(largest(difference), 0.0f - smallest(difference)), 0.0f);
  if (any(changed)) {
    Rgb light = to_linear(curve, hdr);
    Rgb before = bt709_to_bt2020(srgb_to_linear(seen));
    Rgb change = minus(bt709_to_bt2020(srgb_to_linear(keyed.color)), before);
    light = plus(light, times(change, largest(light) / max(largest(before), 1e-6f)));
    hdr = pick(changed, from_linear(curve, clamped(light, 0.0f, 1e9f)), hdr);
  }
  keyed.color = hdr;
  return keyed;
}

#endif
