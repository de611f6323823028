// The language of src/formulas over vec4, and the formulas compiled in it.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

#define Real vec4
#define Mask bvec4

// A reference to plain data, of which only the fields in use are loaded.
#define REFERENCE(Name, Type)                                                           \
  layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Name { \
    Type value;                                                                         \
  }

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Table { float values[]; };

Real splat(float value) { return vec4(value); }
Real rough_inverse_sqrt(Real value) { return inversesqrt(value); }
Mask below(Real a, Real b) { return lessThan(a, b); }
Mask below(Real a, float b) { return lessThan(a, vec4(b)); }
Mask above(Real a, Real b) { return greaterThan(a, b); }
Mask above(Real a, float b) { return greaterThan(a, vec4(b)); }
Mask both(Mask a, Mask b) { return mix(bvec4(false), b, a); }
Mask either(Mask a, Mask b) { return mix(b, bvec4(true), a); }
Mask negate(Mask a) { return not(a); }
Real pick(Mask mask, Real a, Real b) { return mix(b, a, mask); }

Real table_value(Table table, Real entry, int offset) {
  ivec4 at = 3 * ivec4(entry) + offset;
  return vec4(table.values[at.x], table.values[at.y], table.values[at.z], table.values[at.w]);
}

#define CONSTANTS
#define FORMULAS
#define FORMULA
#define IN
#include "formulas/all.glsl"
#include "vulkan/shaders/arguments.glsl"
