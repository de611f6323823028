// From the canvas to codes.

#ifdef CONSTANTS

// As in stagelight::Alpha.
const int straight_alpha = 0;
const int premultiplied_alpha = 1;
const int opaque_alpha = 2;

struct Encoding {
  int curve;  // Of the canvas.
  int keeps_linear;
  int alpha_mode;
  float to_codes[12];
  float alpha_scale;
  // A subsampled chroma sample takes these shares of the pixel before it and of its own two.
  float chroma_weights[3];
};

#endif
#ifdef FORMULAS

// The result holds codes, not yet rounded.
FORMULA Pixel encode(Canvas canvas, Encoding encoding) {
  Pixel pixel = {canvas.color, canvas.alpha};
  if (encoding.keeps_linear != 0) {
    pixel.color = premultiplied_light(canvas, encoding.curve);
    if (encoding.alpha_mode == straight_alpha)
      pixel.color = times(pixel.color, per_alpha(pixel.alpha));
  } else if (encoding.alpha_mode == opaque_alpha) {
    Mask in_light =
        either(canvas.is_linear, both(above(canvas.alpha, 0.0f), below(canvas.alpha, 1.0f)));
    if (any(in_light)) {
      Rgb light = canvas.color;
      if (any(both(in_light, negate(canvas.is_linear))))
        light = premultiplied_light(canvas, encoding.curve);
      pixel.color = pick(in_light, from_linear(encoding.curve, light), canvas.color);
    }
  } else {
    pixel.color = straight_encoded(canvas, encoding.curve);
    if (encoding.alpha_mode == premultiplied_alpha) pixel.color = times(pixel.color, pixel.alpha);
  }
  if (encoding.alpha_mode == opaque_alpha) pixel.alpha = splat(1.0f);
  pixel.color = mapped(pixel.color, encoding.to_codes);
  pixel.alpha = pixel.alpha * encoding.alpha_scale;
  return pixel;
}

FORMULA Real chroma_sample(Encoding encoding, Real before, Real left, Real right, Real cut) {
  return (before + (left - before) * cut) * encoding.chroma_weights[0] +
         left * encoding.chroma_weights[1] + right * encoding.chroma_weights[2];
}

// Roberts' R2 sequence in 1024ths, which floats hold exactly. It stays under half a code, so it
// never moves a sample that is already a whole code.
FORMULA Real dither_at(Real x, Real y) {
  Real turns = x * (773.0f / 1024.0f) + y * (583.0f / 1024.0f - 1.0f);
  return (turns - floor(turns) - 511.5f / 1024.0f) * 0.96f;
}

#endif
