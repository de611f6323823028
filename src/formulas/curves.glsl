// Transfer curves. Linear light is 1 at SDR white. The polynomials are minimax fits, weighted so
// that the error is even in code values; each comment gives the worst error in 10-bit codes.
//
// Values outside 0..1 go through and come back. Clamping them would make a pixel under a faint
// shadow differ visibly from its neighbour that is copied.

#ifdef CONSTANTS

// As in stagelight::Transfer.
const int srgb_curve = 0;
const int pq_curve = 1;
const int hlg_curve = 2;
const int linear_curve = 3;

#endif
#ifdef FORMULAS

// 0.09 codes up to 1.15, and 0.36 up to 2.25, past anything that YUV can hold.
FORMULA Real srgb_to_linear(Real v) {
  Real x = min(v, 2.25f);
  Real curve = x * -0.013593805f + 0.0941246226f;
  curve = (curve * x - 0.27845493f) * x + 0.635802686f;
  curve = (curve * x + 0.529627144f) * x + 0.031624835f;
  return pick(above(v, 0.04045f), curve * x + 0.000950590591f, v * (1.0f / 12.92f));
}

// 0.18 codes. In the fourth root, the curve is nearly a parabola. The odd powers almost cancel, so
// the second root may be rough.
FORMULA Real linear_to_srgb(Real v) {
  Real root = sqrt(max(v, 0.003f));
  Real odd = root * -0.23690398f + 0.227592185f;
  Real slope = odd * rough_inverse_sqrt(root) + (root * 0.0425664f + 1.03532064f);
  return min(slope * root - 0.0684504658f, v * 12.92f);
}

// HDR curves have no negative side; this slope lends them one that adds no visible light.
const float below_black_slope = 0.001f;

// 0.1 codes. The polynomial gives the eighth root of the light from the square root of the signal.
FORMULA Real pq_to_linear(Real v) {
  Real x = sqrt(saturate(v));
  Real root = (x * 7.72261477f - 28.352951f) * x + 44.7527161f;
  root = (root * x - 38.3125763f) * x + 19.8691425f;
  root = ((root * x - 6.01471901f) * x + 1.86595321f) * x + 0.0976466462f;
  root = root * root;
  root = root * root;
  return root * root + min(v, 0.0f) * below_black_slope;
}

// 0.1 codes from 0.0001 nits up, and under 1 code below.
FORMULA Real linear_to_pq(Real v) {
  Real x = sqrt(sqrt(sqrt(clamp(v, 0.0f, 10000.0f / 203.0f))));
  Real curve = (x * -0.54097414f + 4.42549419f) * x - 15.3236408f;
  curve = (curve * x + 28.9794292f) * x - 31.8788986f;
  curve = (curve * x + 19.4963589f) * x - 5.19783211f;
  curve = (curve * x + 0.652139127f) * x - 0.0314550288f;
  return max(curve, 0.0f) + min(v, 0.0f) * (1.0f / below_black_slope);
}

// ITU-R BT.2100, table 5, with natural logarithms turned to base 2.
const float hlg_a = 0.17883277f * 0.69314718f;
const float hlg_b = 0.28466892f;
const float hlg_c = 0.55991073f;
const float hlg_peak = 1000.0f / 203.0f;

FORMULA Real hlg_to_scene(Real v) {
  Real x = clamp(v, 0.0f, 2.25f);
  Real bright = (exp2((x - hlg_c) * (1.0f / hlg_a)) + hlg_b) * (1.0f / 12.0f);
  return pick(above(x, 0.5f), bright, x * x * (1.0f / 3.0f));
}

FORMULA Real scene_to_hlg(Real v) {
  Real bright = log2(max(v * 12.0f - hlg_b, 0.5f)) * hlg_a + hlg_c;
  return pick(above(v, 1.0f / 12.0f), bright, sqrt(v * 3.0f));
}

FORMULA Real bt2020_luminance_power(Rgb light, float exponent) {
  return exp2(log2(max(weighted(light, 0.2627f, 0.678f, 0.0593f), 1e-12f)) * exponent);
}

FORMULA Rgb hlg_to_linear(Rgb v) {
  Rgb scene = rgb(hlg_to_scene(v.r), hlg_to_scene(v.g), hlg_to_scene(v.b));
  return plus(times(scene, bt2020_luminance_power(scene, 0.2f) * hlg_peak),
              times(clamped(v, -2.0f, 0.0f), splat(below_black_slope)));
}

FORMULA Rgb linear_to_hlg(Rgb v) {
  Rgb display = times(clamped(v, 0.0f, 1e9f), splat(1.0f / hlg_peak));
  Rgb scene = times(display, bt2020_luminance_power(display, 1.0f / 1.2f - 1.0f));
  return plus(rgb(scene_to_hlg(scene.r), scene_to_hlg(scene.g), scene_to_hlg(scene.b)),
              times(clamped(v, -2.0f, 0.0f), splat(1.0f / below_black_slope)));
}

FORMULA Rgb srgb_to_linear(Rgb v) {
  return rgb(srgb_to_linear(v.r), srgb_to_linear(v.g), srgb_to_linear(v.b));
}

FORMULA Rgb linear_to_srgb(Rgb v) {
  return rgb(linear_to_srgb(v.r), linear_to_srgb(v.g), linear_to_srgb(v.b));
}

FORMULA Rgb to_linear(int curve, Rgb v) {
  if (curve == srgb_curve) return srgb_to_linear(v);
  if (curve == pq_curve) return rgb(pq_to_linear(v.r), pq_to_linear(v.g), pq_to_linear(v.b));
  if (curve == hlg_curve) return hlg_to_linear(v);
  return v;
}

FORMULA Rgb from_linear(int curve, Rgb v) {
  if (curve == srgb_curve) return linear_to_srgb(v);
  if (curve == pq_curve) return rgb(linear_to_pq(v.r), linear_to_pq(v.g), linear_to_pq(v.b));
  if (curve == hlg_curve) return linear_to_hlg(v);
  return v;
}

#endif
