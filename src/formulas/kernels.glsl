// Filter weights for a sample that lies `t` (0 to 1) past a source sample. Warps work these out per
// pixel; upright resampling takes them from tables.

#ifdef CONSTANTS

// As in stagelight::Resample.
const int nearest_kernel = 0;
const int bilinear_kernel = 1;
const int bicubic_kernel = 2;
const int lanczos_kernel = 3;

#endif
#ifdef FORMULAS

// Where a warp's output lies along one axis of its source, with room for the widest kernel.
FORMULA Real warped_place(float per_x, float per_y, float offset, Real x, Real y, int size) {
  return clamp(x * per_x + (y * per_y + offset), 2.0f, float(size - 4));
}

// For the samples from 2 before to 3 after.
struct Weights {
  Real of[6];
};

// sin(pi x) / (pi x) for x from -1 to 1, by its Taylor series; within 2e-5.
FORMULA Real sinc(Real x) {
  Real s = x * x * 9.8696044f;
  Real series = (s * (1.0f / 6227020800.0f) - 1.0f / 39916800.0f) * s + 1.0f / 362880.0f;
  return (((series * s - 1.0f / 5040.0f) * s + 1.0f / 120.0f) * s - 1.0f / 6.0f) * s + 1.0f;
}

FORMULA Weights lanczos_weights(Real t) {
  // All six share the factor sin(pi t), which normalising removes; t (1 - t) stands in for it.
  Real shared_factor = t * (1.0f - t);
  Weights w = {{shared_factor / (t + 2.0f) * sinc((t + 2.0f) * (1.0f / 3.0f)),
                shared_factor / (-1.0f - t) * sinc((t + 1.0f) * (1.0f / 3.0f)),
                (1.0f - t) * sinc(t * (1.0f / 3.0f)), t * sinc((1.0f - t) * (1.0f / 3.0f)),
                shared_factor / (t - 2.0f) * sinc((2.0f - t) * (1.0f / 3.0f)),
                shared_factor / (3.0f - t) * sinc((3.0f - t) * (1.0f / 3.0f))}};
  Real norm = 1.0f / (w.of[0] + w.of[1] + w.of[2] + w.of[3] + w.of[4] + w.of[5]);
  Weights normalised = {{w.of[0] * norm, w.of[1] * norm, w.of[2] * norm, w.of[3] * norm,
                         w.of[4] * norm, w.of[5] * norm}};
  return normalised;
}

FORMULA Weights kernel_weights(int kernel, Real t) {
  if (kernel == lanczos_kernel) return lanczos_weights(t);
  Real zero = splat(0.0f);
  if (kernel == bicubic_kernel) {
    Real bend = t * (t - 1.0f) * 0.5f;
    Real before = bend * (1.0f - t);
    Real after = bend * t;
    Real next = t + before - after * 2.0f;
    Weights cubic = {{zero, before, 1.0f - before - next - after, next, after, zero}};
    return cubic;
  }
  if (kernel == nearest_kernel) t = floor(t + 0.5f);
  Weights line = {{zero, zero, 1.0f - t, t, zero, zero}};
  return line;
}

#endif
