// In order of dependency.
// clang-format off
#include "formulas/pixel.glsl"
#include "formulas/curves.glsl"
#include "formulas/steps.glsl"
#include "formulas/draw.glsl"
#include "formulas/blend.glsl"
#include "formulas/output.glsl"
#include "formulas/kernels.glsl"
// clang-format on
