#version 450
#include "vulkan/shaders/language.glsl"
#include "vulkan/shaders/samples.glsl"
#include "vulkan/shaders/textures.glsl"

layout(local_size_x = resample_threads) in;
layout(constant_id = 0) const int source_type = u8_samples;
layout(constant_id = 1) const int columns = resample_columns;

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Channels { ResampleArguments of[]; };
layout(push_constant) uniform Push { Channels channels; };

shared float rows[resample_rows][columns];

// Four neighbouring samples, from a multiple of four on.
vec4 read_four(ChannelArguments source, bool in_words, int y, int x, int last_x) {
#ifdef READS_TEXTURES
  return read_texels(source, min(x + ivec4(0, 1, 2, 3), last_x), ivec4(y));
#endif
  uint row_start = uint(y * source.stride);
  if (!in_words) return read_codes(source, source_type, row_start + uvec4(min(x + ivec4(0, 1, 2, 3), last_x) * source.step));
  Words words = Words(source.first);
  if (source_type == u8_samples) return vec4(uvec4(words.at[(row_start + x) / 4]) >> uvec4(0, 8, 16, 24) & 0xffu);
  uint i = (row_start + x) / 2;
  uvec2 pairs = uvec2(words.at[i], words.at[i + 1]);
  return from_stored(source, source_type, pairs.xxyy >> uvec4(0, 16, 0, 16) & 0xffffu);
}

// Four taps at a time, so that their loads wait for memory together.
vec4 filter_down(ResampleArguments job, bool in_words, int row, int x, int last_x) {
  Table down = Table(job.down.table);
  int start = int(down.values[row]);
  vec4 sum = vec4(0);
  for (int first = 0; first < job.down.taps; first += 4) {
    [[unroll]] for (int i = 0; i < 4; ++i) {
      int tap = min(first + i, job.down.taps - 1);
      float weight = down.values[(1 + tap) * job.down.count + row];
      sum += read_four(job.source, in_words, start + tap, x, last_x) * (tap == first + i ? weight : 0.0);
    }
  }
  return sum;
}

void main() {
  ResampleArguments job = channels.of[gl_WorkGroupID.z];
  int first = int(gl_WorkGroupID.x) * job.group_outputs;
  int top = resample_rows * int(gl_WorkGroupID.y);
  // Subsampled channels need fewer groups.
  if (first >= job.across.count || top >= job.down.count) return;
  int last = min(first + job.group_outputs, job.across.count) - 1;
  Table across = Table(job.across.table);
  int left = int(min(across.values[first], across.values[last])) & ~3;
  int right = int(max(across.values[first], across.values[last])) + job.across.taps;

  const int row_threads = resample_threads / resample_rows;
  int thread = int(gl_LocalInvocationID.x);
  int own_row = thread / row_threads;
  int row = min(top + own_row, job.down.count - 1);
  for (int x = left + thread % row_threads * 4; x < right; x += 4 * row_threads) {
    vec4 sums = job.reads_words != 0 ? filter_down(job, true, row, x, right - 1) : filter_down(job, false, row, x, right - 1);
    [[unroll]] for (int i = 0; i < 4; ++i) rows[own_row][x - left + i] = sums[i];
  }
  barrier();

  for (int x = first + thread; x <= last; x += resample_threads) {
    int start = int(across.values[x]) - left;
    vec4 sum = vec4(0);
    for (int tap = 0; tap < job.across.taps; ++tap) {
      int i = start + tap;
      sum += vec4(rows[0][i], rows[1][i], rows[2][i], rows[3][i]) * across.values[(1 + tap) * job.across.count + x];
    }
    uvec4 stored = to_stored(job.target, sum * job.gain + job.bias);
    [[unroll]] for (int i = 0; i < resample_rows; ++i) {
      if (top + i < job.down.count) write_stored(job.target, x, top + i, stored[i]);
    }
  }
}
