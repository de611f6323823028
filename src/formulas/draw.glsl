// One picture or colour, already on the canvas's grid, and the outline that it shows through.

#ifdef CONSTANTS

// A pair of opposite edges. With `along = x * per_x + y * per_y` for the pixel (x, y), its centre
// is `along + to_near` pixels inside one and `to_far - along` inside the other.
struct EdgePair {
  float per_x;
  float per_y;
  float to_near;
  float to_far;
  float radius;  // Of the corners, in this direction.
};

struct Outline {
  int is_soft;  // Otherwise the draw's bounds are its outline.
  EdgePair across;
  EdgePair down;
};

struct Decoding {
  float to_rgb[12];  // From codes. For a colour, only the offsets count.
  float alpha_scale;
  int is_premultiplied;
  float ceiling;  // Filters ring, and dividing by a small alpha magnifies that.
};

// In groups of 16 bytes, which a GPU loads at once.
struct DrawConstants {
  int bounds[4];  // Left, top, right, bottom.
  Outline outline;
  float opacity;

  int blend;
  int blends_encoded;
  int cut_column;  // The draw's sharp left edge if that lies on a chroma sample, else -1.
  float dither;

  int luma_box[4];  // The samples that may be read; reads outside repeat the edge.
  int chroma_box[4];
  int offset[2];  // From a canvas pixel to the picture's.
  // A 2x2 quad takes subsampled chroma from a window of 3x3 samples, which starts this far from
  // the quad's first pixel shifted by the subsampling. Three weights for each column, and each row;
  // the first for the second column or row is always 0.
  int window_offset[2];
  float column_weights[6];
  float row_weights[6];
  Decoding decoding;
  int has_alpha;

  // See ChromaCarry. The matrix takes this picture's chroma codes to the output's.
  float detail_matrix[4];
  int has_detail;
};

#endif
#ifdef FORMULAS

FORMULA Real coverage(Outline outline, Real x, Real y) {
  Real u = x * outline.across.per_x + y * outline.across.per_y;
  Real v = x * outline.down.per_x + y * outline.down.per_y;
  Real left = u + outline.across.to_near;
  Real right = outline.across.to_far - u;
  Real top = v + outline.down.to_near;
  Real bottom = outline.down.to_far - v;
  // For an upright outline, exactly the area of the pixel that it covers.
  Real covered = max(saturate(left + 0.5f) + saturate(right + 0.5f) - 1.0f, 0.0f) *
                 max(saturate(top + 0.5f) + saturate(bottom + 0.5f) - 1.0f, 0.0f);
  if (outline.across.radius == 0.0f) return covered;

  // On the corner's ellipse, `reach` is 1; its gradient turns the difference into pixels.
  float per_u = 1.0f / outline.across.radius;
  float per_v = 1.0f / outline.down.radius;
  Real p = max(1.0f - min(left, right) * per_u, 0.0f);
  Real q = max(1.0f - min(top, bottom) * per_v, 0.0f);
  Real reach = sqrt(p * p + q * q);
  Real slope = sqrt(p * p * (per_u * per_u) + q * q * (per_v * per_v));
  Real inside = (1.0f - reach) * reach / max(slope, 1e-20f);
  return pick(above(p * q, 0.0f), min(covered, saturate(inside + 0.5f)), covered);
}

// Without an alpha channel, pass 1 for its code.
FORMULA Pixel decode(Decoding decoding, Rgb codes, Real alpha_code) {
  Pixel pixel = {mapped(codes, decoding.to_rgb), alpha_code * decoding.alpha_scale};
  if (decoding.is_premultiplied != 0) {
    pixel.color = clamped(times(pixel.color, per_alpha(pixel.alpha)), 0.0f, decoding.ceiling);
  }
  // The scale is rounded up, so that the top code gives exactly 1.
  pixel.alpha = saturate(pixel.alpha);
  return pixel;
}

#endif
