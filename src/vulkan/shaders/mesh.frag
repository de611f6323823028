#version 450
#include "plan/mesh_arguments.glsl"

// The result is linear and premultiplied, so that edges and overlaps blend as layers do.

const int points = 0;
const int triangles = 3;

layout(binding = 0, std140) uniform Block { MeshArguments job; };
layout(binding = 2) uniform sampler2D picture;

layout(location = 0) in vec4 color;
layout(location = 1) in vec3 uv_light;
layout(location = 2) flat in vec4 line;
layout(location = 3) flat in int round_index;
layout(location = 0) out vec4 result;

// Of this pixel, by a line with round ends. A point is such a line without length.
float coverage() {
  vec2 from_start = gl_FragCoord.xy - line.xy;
  float away = distance(from_start, line.zw * clamp(dot(from_start, line.zw) / max(dot(line.zw, line.zw), 1e-12), 0.0, 1.0));
  if (job.antialias == 0) return away <= max(job.radius, 0.5) ? 1.0 : 0.0;
  // What is thinner than a pixel gets fainter instead.
  float thinness = min(2.0 * job.radius, 1.0);
  return clamp(max(job.radius, 0.5) + 0.5 - away, 0.0, 1.0) * (job.primitive == points ? thinness * thinness : thinness);
}

void main() {
  // With multisampling, the centre of an edge's pixel may lie outside its triangle.
  vec3 encoded = clamp(color.rgb / max(color.a, 1e-9), 0.0, 1.0);
  vec3 light = mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), greaterThan(encoded, vec3(0.04045)));
  result = vec4(mat3(job.gamut) * light * max(uv_light.z, 0.0), 1) * clamp(color.a, 0.0, 1.0);
  if (job.has_texture != 0) result *= textureLod(picture, uv_light.xy, 0.0);
  if (job.primitive < triangles) {
    float covered = coverage();
    if (job.rounds == 2 && (covered == 1.0) != (round_index == 0)) discard;
    result *= covered;
  }
  if (result.a <= 0.0) discard;
}
