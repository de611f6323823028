// One draw, for one 2x2 quad. The lanes of a Real are top left, top right, bottom left and bottom
// right; those of a ChromaCarry are the top row twice, then the bottom row twice.

REFERENCE(DrawReference, DrawArguments);
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Steps { StepArguments of[]; };
#define DECLARE_REFERENCE(number, Type) REFERENCE(Type##Reference, Type);
FOR_EACH_STEP(DECLARE_REFERENCE)

const ivec4 quad_columns = ivec4(0, 1, 0, 1);
const ivec4 quad_rows = ivec4(0, 0, 1, 1);

int source_type(ChannelArguments channel) {
  if (is_general) return channel.type;
  return channel.type == u8_samples ? u8_samples : u16_samples;
}

vec4 read_quad(DrawReference draw, int index, ivec2 corner) {
  ChannelArguments channel = draw.value.channels[index];
  int box[4] = draw.value.constants.luma_box;
  ivec4 x = clamp(corner.x + draw.value.constants.offset[0] + quad_columns, box[0], box[2] - 1);
  ivec4 y = clamp(corner.y + draw.value.constants.offset[1] + quad_rows, box[1], box[3] - 1);
  return read_codes(channel, source_type(channel), index_of(channel, x, y));
}

vec3 three(float weights[6], int first) { return vec3(weights[first], weights[first + 1], weights[first + 2]); }

vec4 read_subsampled(DrawReference draw, int index, ivec2 corner, out vec4 loss) {
  ChannelArguments channel = draw.value.channels[index];
  int box[4] = draw.value.constants.chroma_box;
  int shift_y = draw.value.chroma_shift[1];
  ivec3 x = clamp(corner.x / 2 + draw.value.constants.window_offset[0] + ivec3(0, 1, 2), box[0], box[2] - 1);
  ivec3 y = clamp((corner.y >> shift_y) + draw.value.constants.window_offset[1] + ivec3(0, 1, 2), box[1], box[3] - 1);
  vec4 first = read_codes(channel, source_type(channel), index_of(channel, x.xyzx, y.xxxy));
  vec4 second = read_codes(channel, source_type(channel), index_of(channel, x.yzxy, y.yyzz));
  float ninth = read_codes(channel, source_type(channel), index_of(channel, x.zzzz, y.zzzz)).x;
  mat3 window = mat3(first, second, ninth);

  vec3 top = window * three(draw.value.constants.row_weights, 0);
  vec3 bottom = window * three(draw.value.constants.row_weights, 3);
  vec2 own = vec2(shift_y == 0 ? window[0].y : window[1].y, window[1].y);
  loss = round_trip_loss(own.xxyy, vec4(top.xx, bottom.xx), vec4(top.yy, bottom.yy), vec4(top.zz, bottom.zz));
  vec3 left = three(draw.value.constants.column_weights, 0);
  vec3 right = three(draw.value.constants.column_weights, 3);
  return vec4(dot(top, left), dot(top, right), dot(bottom, left), dot(bottom, right));
}

Pixel read_pixels(DrawReference draw, ivec2 corner, inout ChromaCarry carry) {
  Rgb codes = grey(vec4(0));
  vec4 alpha = vec4(1);
  if (draw.value.has_image != 0) {
    codes.r = read_quad(draw, 0, corner);
    if (draw.value.chroma_shift[0] == 0) {
      codes.g = read_quad(draw, 1, corner);
      codes.b = read_quad(draw, 2, corner);
    } else {
      vec4 u;
      vec4 v;
      codes.g = read_subsampled(draw, 1, corner, u);
      codes.b = read_subsampled(draw, 2, corner, v);
      // All zeros for a draw without detail.
      float matrix[4] = draw.value.constants.detail_matrix;
      carry.detail_u = u * matrix[0] + v * matrix[1];
      carry.detail_v = u * matrix[2] + v * matrix[3];
    }
    if (draw.value.constants.has_alpha != 0) alpha = read_quad(draw, 3, corner);
  }
  return decode(draw.value.constants.decoding, codes, alpha);
}

Pixel run_step(Pixel pixel, int kind, Address formula) {
#define RUN_IF(number, Type) \
  if ((step_kinds >> number & 1) != 0 && kind == number) return apply(pixel, Type##Reference(formula).value);
  FOR_EACH_STEP(RUN_IF)
  return pixel;
}

Pixel run_steps(DrawReference draw, Pixel pixel) {
  Steps steps = Steps(draw.value.steps);
  for (int i = 0; i < draw.value.step_count; ++i) {
    StepArguments step = steps.of[i];
    bool is_seen_as_sdr = is_general && step.is_seen_as_sdr != 0;
    Rgb hdr = pixel.color;
    if (is_seen_as_sdr) pixel = apply(pixel, ConvertStepReference(step.seen_as).value);
    Rgb seen = pixel.color;
    pixel = run_step(pixel, step.kind, step.formula);
    if (is_seen_as_sdr) pixel = carry_to_hdr(hdr, ConvertStepReference(step.seen_as).value.from_curve, seen, pixel);
  }
  return pixel;
}

void draw_quad(DrawReference draw, ivec2 corner, int curve, inout Canvas canvas, inout ChromaCarry carry) {
  int bounds[4] = draw.value.constants.bounds;
  ivec4 x = corner.x + quad_columns;
  ivec4 y = corner.y + quad_rows;
  vec4 covered = vec4(both(equal(x, clamp(x, bounds[0], bounds[2] - 1)), equal(y, clamp(y, bounds[1], bounds[3] - 1))));
  if (draw.value.constants.outline.is_soft != 0) covered *= coverage(draw.value.constants.outline, vec4(x), vec4(y));
  if (covered == vec4(0)) return;

  ChromaCarry over = {vec4(0), vec4(0), vec4(corner.x == draw.value.constants.cut_column), vec4(draw.value.constants.dither)};
  Pixel pixel = run_steps(draw, read_pixels(draw, corner, over));
  pixel.alpha *= covered * draw.value.constants.opacity;
  int blend = draw.value.constants.blend;
  bool in_encoded = draw.value.constants.blends_encoded != 0;
  if (is_general && (blend != normal_blend || in_encoded)) {
    canvas = blend_by_mode(canvas, pixel, curve, blend, in_encoded);
  } else {
    canvas = blend_normally(canvas, pixel, curve);
  }
  carry = carried(carry, over, pixel.alpha.xxzz, pixel.alpha.yyww);
}
