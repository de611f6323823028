#version 450
#extension GL_EXT_buffer_reference : require
#include "plan/mesh_arguments.glsl"

// Makes each corner from its number alone. A point or a line becomes a quad round its outline.

const int points = 0;
const int lines = 1;
const int line_strip = 2;
const int triangles = 3;

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words geometry; };
layout(binding = 0, std140) uniform Block { MeshArguments job; };
layout(binding = 3) uniform sampler2D heights;

layout(location = 0) out vec4 color;  // Encoded and premultiplied.
layout(location = 1) out vec3 uv_light;
layout(location = 2) flat out vec4 line;  // Its start and the way to its end, in pixels.
layout(location = 3) flat out int round_index;

struct Corner {
  vec4 clip;
  vec4 color;
  vec3 uv_light;
};

const ivec2 quad_corners[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

Corner mesh_corner(int number) {
  uint index = job.indexed_vertices > 0 ? geometry.at[9 * job.indexed_vertices + number] : uint(number);
  float v[9];
  for (uint i = 0; i < 9; ++i) v[i] = uintBitsToFloat(geometry.at[9 * index + i]);
  return Corner(job.to_clip * vec4(v[0], v[1], v[2], 1), vec4(v[5], v[6], v[7], 1) * v[8], vec3(v[3], v[4], 1));
}

float height_of(ivec2 cell) {
  vec3 encoded = texelFetch(heights, clamp(cell, ivec2(0), job.cells - 1), 0).rgb;
  return job.relief_size.y * clamp(dot(encoded, vec3(0.299, 0.587, 0.114)), 0.0, 1.0);
}

Corner relief_corner(ivec2 cell) {
  vec2 uv = clamp((vec2(cell) + 0.5) / vec2(job.cells), 0.0, 1.0);
  vec2 side = vec2(job.relief_size.x, -1);
  vec2 slope = vec2(height_of(cell + ivec2(1, 0)) - height_of(cell - ivec2(1, 0)),
                    height_of(cell + ivec2(0, 1)) - height_of(cell - ivec2(0, 1))) *
               vec2(job.cells) / (2.0 * side);
  // A lamp at the upper left, scaled so that level ground keeps its colour.
  float lit = max(dot(normalize(vec3(-slope, 1)), vec3(-0.6, 0.7, 1)), 0.0);
  return Corner(job.to_clip * vec4((uv - 0.5) * side, height_of(cell), 1), vec4(1), vec3(uv, mix(1.0, lit, job.shading)));
}

Corner triangle_corner(int number) {
  if (job.cells.x == 0) return mesh_corner(job.primitive == triangles ? number : number / 3 + number % 3);
  int quad = number / 6;
  return relief_corner(ivec2(quad % (job.cells.x + 1), quad / (job.cells.x + 1)) - 1 + quad_corners[number % 6]);
}

Corner line_end(int element, int end) {
  if (job.primitive == points) end = 0;
  if (job.cells.x == 0) return mesh_corner((job.primitive == lines ? 2 * element : element) + end);
  int columns = job.primitive == points ? job.cells.x : job.cells.x - 1;
  return relief_corner(ivec2(element % columns + end, element / columns));
}

// Moves `a` along the line to the near plane, if it lies in front of that.
Corner clipped(Corner a, Corner b) {
  if (a.clip.z >= 0.0) return a;
  float t = a.clip.z / (a.clip.z - b.clip.z);
  vec4 clip = mix(a.clip, b.clip, t);
  return Corner(vec4(clip.xy, 0, clip.w), mix(a.color, b.color, t), mix(a.uv_light, b.uv_light, t));
}

Corner quad_corner(int number) {
  Corner first = line_end(number / 6, 0);
  Corner last = line_end(number / 6, 1);
  if (max(first.clip.z, last.clip.z) < 0.0) return Corner(vec4(0, 0, -1, 1), vec4(0), vec3(0));
  first = clipped(first, last);
  last = clipped(last, first);

  vec2 way = (last.clip.xy / last.clip.w - first.clip.xy / first.clip.w) * job.size / 2.0;
  float pixels = length(way);
  vec2 ahead = pixels > 1e-4 ? way / pixels : vec2(1, 0);
  line = vec4((first.clip.xy / first.clip.w + 1.0) * job.size / 2.0, way);
  ivec2 which = quad_corners[number % 6];
  vec2 outward = vec2(2 * which - 1) * (job.radius + 0.5);
  Corner corner = first;
  if (which.x == 1) corner = last;
  corner.clip.xy += (ahead * outward.x + vec2(-ahead.y, ahead.x) * outward.y) * 2.0 / job.size * corner.clip.w;
  return corner;
}

void main() {
  line = vec4(0);
  Corner corner;
  if (job.primitive >= triangles) {
    corner = triangle_corner(gl_VertexIndex);
  } else {
    corner = quad_corner(gl_VertexIndex);
  }
  gl_Position = corner.clip;
  color = corner.color;
  uv_light = corner.uv_light;
  round_index = gl_InstanceIndex;
}
