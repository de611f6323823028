// Small helpers on colours.

#ifdef FORMULAS

struct Rgb {
  Real r;
  Real g;
  Real b;
};

struct Pixel {
  Rgb color;
  Real alpha;
};

FORMULA Rgb rgb(Real r, Real g, Real b) {
  Rgb color = {r, g, b};
  return color;
}

FORMULA Rgb grey(Real value) { return rgb(value, value, value); }

FORMULA Rgb plus(Rgb a, Rgb b) { return rgb(a.r + b.r, a.g + b.g, a.b + b.b); }

FORMULA Rgb minus(Rgb a, Rgb b) { return rgb(a.r - b.r, a.g - b.g, a.b - b.b); }

FORMULA Rgb times(Rgb a, Real k) { return rgb(a.r * k, a.g * k, a.b * k); }

FORMULA Rgb mixed(Rgb a, Rgb b, Real share) { return plus(a, times(minus(b, a), share)); }

FORMULA Rgb pick(Mask mask, Rgb a, Rgb b) {
  return rgb(pick(mask, a.r, b.r), pick(mask, a.g, b.g), pick(mask, a.b, b.b));
}

FORMULA Rgb clamped(Rgb a, float low, float high) {
  return rgb(clamp(a.r, low, high), clamp(a.g, low, high), clamp(a.b, low, high));
}

FORMULA Real saturate(Real value) { return clamp(value, 0.0f, 1.0f); }

FORMULA Real largest(Rgb a) { return max(a.r, max(a.g, a.b)); }

FORMULA Real smallest(Rgb a) { return min(a.r, min(a.g, a.b)); }

FORMULA Real weighted(Rgb a, float r, float g, float b) { return a.r * r + a.g * g + a.b * b; }

FORMULA Real bt709_luma(Rgb a) { return weighted(a, 0.2126f, 0.7152f, 0.0722f); }

// Row by row.
FORMULA Rgb transformed(Rgb a, IN float m[9]) {
  return rgb(weighted(a, m[0], m[1], m[2]), weighted(a, m[3], m[4], m[5]),
             weighted(a, m[6], m[7], m[8]));
}

// Row by row, each ending in its offset.
FORMULA Rgb mapped(Rgb a, IN float m[12]) {
  return rgb(a.r * m[0] + (a.g * m[1] + (a.b * m[2] + m[3])),
             a.r * m[4] + (a.g * m[5] + (a.b * m[6] + m[7])),
             a.r * m[8] + (a.g * m[9] + (a.b * m[10] + m[11])));
}

// 1 / alpha, finite at 0.
FORMULA Real per_alpha(Real alpha) { return 1.0f / max(alpha, 1e-12f); }

#endif
