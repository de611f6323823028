// A colour-difference key that unmixes the screen in linear light. docs/keying.md has the method,
// and effect/screen_axes.hpp the geometry.

#ifdef CONSTANTS

// Each pair weighs (red - green, blue - green), and so is 0 for any grey.
struct ChromaKeyStep {
  // Of encoded colour. The first three are 1 for the screen.
  float warm_side[2];
  float cool_side[2];
  float brightness[3];
  float spill_side[2];
  float not_vivid[4];  // Red, green, blue and an offset.

  // Levels of the colour difference: clear from max(purity * brightness - noise, shadow) up, and
  // solid from `solid` down.
  float purity;
  float noise;
  float shadow;
  float solid;

  // Of linear light, and 1 for the screen.
  float warm_light[2];
  float cool_light[2];
  float spill_light[2];
  float screen_light[3];

  // Ramps on the way from clear, at 0, to solid, at 1.
  float fade_in_slope;
  float harden_start;
  float harden_slope;

  float despill;
};

#endif
#ifdef FORMULAS

FORMULA Real across(Rgb color, IN float side[2]) {
  return (color.r - color.g) * side[0] + (color.b - color.g) * side[1];
}

// How many times the screen's light a pixel holds. It is what must go to leave a colour on the
// spill side, a warm one, as most skin and hair is. A vivid colour stops at the wedge's own side,
// so that a yellow shirt stays yellow.
FORMULA Real screen_share(Rgb encoded, Rgb light, ChromaKeyStep step) {
  Real cool = across(light, step.cool_light);
  Real most = max(min(across(light, step.spill_light), cool), 0.0f);
  Real least = min(max(across(light, step.warm_light), 0.0f), most);
  Real not_vivid = weighted(encoded, step.not_vivid[0], step.not_vivid[1], step.not_vivid[2]);
  return least + (most - least) * saturate(not_vivid + step.not_vivid[3]);
}

FORMULA Pixel apply(Pixel pixel, ChromaKeyStep step) {
  Real cool = across(pixel.color, step.cool_side);
  Real tint = min(across(pixel.color, step.spill_side), cool);
  Mask touched = above(tint, 0.0f);
  if (!any(touched)) return pixel;

  Real difference = min(across(pixel.color, step.warm_side), cool);
  Real brightness =
      weighted(pixel.color, step.brightness[0], step.brightness[1], step.brightness[2]);
  Real clear_level = max(brightness * step.purity - step.noise, step.shadow);
  Mask shows = below(difference, clear_level);
  if (!any(shows)) {
    pixel.alpha = splat(0.0f);
    return pixel;
  }
  // Something black and glossy mirrors a little of the screen, and must still be solid.
  Real solid_level = max(saturate(1.0f - brightness) * (0.7f * step.shadow), step.solid);
  Real way = saturate((clear_level - difference) / (clear_level - solid_level));

  // light = subject + share * screen, where the subject is premultiplied. Planes in linear light
  // are not quite those of encoded colour, so the share fades to 0 at the latter.
  Rgb light = srgb_to_linear(pixel.color);
  Rgb screen =
      rgb(splat(step.screen_light[0]), splat(step.screen_light[1]), splat(step.screen_light[2]));
  Real share = screen_share(pixel.color, light, step) * saturate(tint * 30.0f);
  Real hardness = saturate((way - step.harden_start) * step.harden_slope);
  hardness = hardness * hardness * (3.0f - hardness * 2.0f);
  Rgb rest = minus(light, times(screen, share));
  Rgb subject = rgb(max(rest.r, min(light.r, 0.0f) * hardness),
                    max(rest.g, min(light.g, 0.0f) * hardness),
                    max(rest.b, min(light.b, 0.0f) * hardness));

  // A faint remainder is mostly the screen's own drift in hue: take neither its colour nor, as it
  // may be a shadow, its darkness for the subject's.
  Real strength = max(largest(subject), 0.0f) + 1e-6f;
  Real trust = strength / (strength + share * 0.015f);
  subject = mixed(grey((subject.r + subject.g + subject.b) * (1.0f / 3.0f)), subject, trust);

  // Under even light, alpha is 1 - share. Where the screen is brighter than was measured, that
  // would leave a subject brighter than white, which bounds alpha from below.
  Real alpha = max(1.0f - share * 1.05f, strength / (strength + share * 0.9f));
  alpha = min(alpha, max(trust, way));
  alpha = alpha + (1.0f - alpha) * hardness;

  // On a solid subject the share is spill. Grey light takes its place, or edges would go dark.
  float screen_grey = 0.4f * (step.screen_light[0] + step.screen_light[1] + step.screen_light[2]);
  subject = plus(subject, grey(share * hardness * screen_grey));
  if (step.despill < 1.0f) {
    Rgb with_spill = minus(light, times(screen, min(share, 1.0f - alpha)));
    subject = mixed(with_spill, subject, splat(step.despill));
  }

  Rgb color = linear_to_srgb(times(subject, 1.0f / max(alpha, 1e-4f)));
  pixel.color = pick(both(touched, shows), color, pixel.color);
  pixel.alpha = pixel.alpha * pick(touched, alpha * saturate(way * step.fade_in_slope), splat(1.0f));
  return pixel;
}

#endif
