#pragma once

#include <array>
#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

#include "stagelight/color.hpp"

// The standards' formulas in double precision, for planning. Linear light is 1 at SDR white.

namespace stagelight::color {

using Vec3 = glm::dvec3;
using Mat3 = glm::dmat3;

/// IEC 61966-2-1. Below zero, the straight segment goes on.
double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

/// SMPTE ST 2084.
double pq_to_linear(double encoded);
double linear_to_pq(double linear);

/// HLG is shown on a 1000-nit display, so its channels depend on one another.
Vec3 to_linear(Transfer transfer, Vec3 encoded);
Vec3 from_linear(Transfer transfer, Vec3 linear);

/// From encoded RGB to Y in 0..1 and Cb, Cr in -0.5..0.5.
Mat3 rgb_to_ycbcr(Matrix matrix);

/// Between linear RGB in two sets of primaries, with white kept white.
Mat3 gamut_matrix(Primaries from, Primaries to);

/// A code is `value * span + zero` (ITU-T H.273).
struct CodeScale {
  double span = 1;
  double zero = 0;

  bool operator==(const CodeScale&) const = default;
};

CodeScale code_scale(Range range, int bits, bool is_chroma);

/// How far the first chroma sample lies from the first luma sample, in luma samples.
std::array<double, 2> siting_offset(Siting siting);

/// What RGB values mean.
struct Light {
  Transfer transfer = Transfer::srgb;
  Primaries primaries = Primaries::bt709;
  double peak = 1;  ///< In linear light.

  bool operator==(const Light&) const = default;
};

Light light_of(const ColorTags& tags);
Light light_of(ColorSpace space);

/// The EETF of ITU-R BT.2390, without its black lift. All in linear light.
class ToneCurve {
 public:
  ToneCurve(double source_peak, double target_peak);

  /// Below this, light passes unchanged.
  [[nodiscard]] double knee() const;
  double operator()(double light) const;

 private:
  double source_pq_;
  double top_;
  double knee_;
};

/// A colour as it shows on an SDR canvas.
Vec3 to_sdr(const Light& light, Vec3 encoded);

}  // namespace stagelight::color
