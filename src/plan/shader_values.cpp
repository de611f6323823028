#include "plan/shader_values.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <utility>

#include "color/standards.hpp"

namespace stagelight::plan {
namespace {

using shader::Builtin;

NumberList light_of(const Color& color, ColorSpace space) {
  const color::Vec3 light =
      color::gamut_matrix(Primaries::bt709, color::light_of(space).primaries) *
      color::to_linear(Transfer::srgb, {color.r, color.g, color.b}) * color.a;
  return {light.r, light.g, light.b, color.a};
}

/// Pads with zeros to whole vec4s.
void append(std::vector<float>& block, const NumberList& numbers) {
  for (const double number : numbers) block.push_back(static_cast<float>(number));
  block.resize((block.size() + 3) / 4 * 4);
}

/// From 0 up to 1, by SplitMix64's finaliser.
double random_from(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return std::ldexp(static_cast<double>((bits ^ (bits >> 31U)) >> 40U), -24);
}

NumberList calendar_value(Builtin builtin, const ShaderClock& clock) {
  using namespace std::chrono;
  constexpr double seconds_per_day = 86400;
  const double now = clock.calendar_seconds + clock.seconds;
  const sys_days today{days{static_cast<int>(std::floor(now / seconds_per_day))}};
  const double time = now - seconds_per_day * std::floor(now / seconds_per_day);
  const year_month_day date{today};
  const double this_year = static_cast<int>(date.year());
  const double this_month = static_cast<unsigned>(date.month());
  const double this_day = static_cast<unsigned>(date.day());
  switch (builtin) {
    case Builtin::year:
      return {this_year};
    case Builtin::month:
      return {this_month - 1};
    case Builtin::day_of_year:
      return {static_cast<double>((today - sys_days{date.year() / January / 1}).count())};
    case Builtin::day_of_month:
      return {this_day};
    case Builtin::day_of_week:
      return {static_cast<double>(weekday{today}.c_encoding())};
    case Builtin::hour:
      return {std::floor(time / 3600)};
    case Builtin::minute:
      return {std::floor(std::fmod(time, 3600) / 60)};
    case Builtin::second:
      return {std::floor(std::fmod(time, 60))};
    case Builtin::millisecond:
      return {std::floor(std::fmod(time, 1) * 1000)};
    default:
      return {this_year, this_month, this_day, time};
  }
}

std::span<const float> samples_of(const ShaderEffect& effect) {
  return effect.sound ? std::span<const float>(*effect.sound) : std::span<const float>();
}

/// As on OBS's meters: -60 dB and below is 0, and full scale is 1.
double loudness(std::span<const float> samples, bool is_peak) {
  double power = 0;
  for (const double sample : samples) {
    power = is_peak ? std::max(power, sample * sample)
                    : power + sample * sample / static_cast<double>(samples.size());
  }
  return power > 0 ? std::clamp(1 + 10 * std::log10(power) / 60, 0.0, 1.0) : 0;
}

NumberList value_of(Builtin builtin, const ShaderEffect& effect, const Circumstances& where) {
  const ShaderClock& clock = effect.clock;
  const double width = where.size.width;
  const double height = where.size.height;
  switch (builtin) {
    case Builtin::zero:
      return {0};
    case Builtin::one:
      return {1, 1, 1, 1};
    case Builtin::size:
      return {width, height};
    case Builtin::pixel_interval:
      return {1 / width, 1 / height};
    case Builtin::view_projection:  // Rows for `mul(position, matrix)`, with z from -100 to 100.
      return {2 / width, 0, 0, 0, 0, -2 / height, 0, 0, 0, 0, 0.005, 0, -1, 1, 0.5, 1};
    case Builtin::density:
      return {where.density.x, where.density.y};
    case Builtin::pass_index:
      return {static_cast<double>(where.pass_index)};
    case Builtin::time:
      return {clock.seconds};
    case Builtin::whole_seconds:
      return {std::floor(clock.seconds)};
    case Builtin::fraction_of_second:
      return {clock.seconds - std::floor(clock.seconds)};
    case Builtin::time_delta:
      return {clock.seconds_since_last_frame};
    case Builtin::frame_index:
      return {static_cast<double>(clock.frame)};
    case Builtin::random_for_frame:
      return {random_from(mixed_key(where.place, clock.frame))};
    case Builtin::random_for_layer:
      return {random_from(where.place)};
    case Builtin::sound_peak:
    case Builtin::sound_magnitude:
      return {loudness(samples_of(effect), builtin == Builtin::sound_peak)};
    default:
      return calendar_value(builtin, clock);
  }
}

/// The amplitude of a sine wave in each of `columns` equal bands up to half the sample rate. The
/// Hann window spans two samples a column, which makes its bins exactly those bands.
std::vector<double> spectrum(std::vector<double> wave, int columns) {
  wave.resize(std::min<std::size_t>(wave.size(), 2 * static_cast<std::size_t>(columns)));
  const auto length = static_cast<double>(wave.size());
  for (std::size_t i = 0; i < wave.size(); ++i)
    wave[i] *=
        2 * (1 - std::cos(2 * std::numbers::pi * (static_cast<double>(i) + 0.5) / length)) / length;
  std::vector<double> amplitudes;
  amplitudes.reserve(columns);
  for (int column = 0; column < columns; ++column) {
    // Goertzel's recurrence.
    const std::complex<double> turn = std::polar(1.0, std::numbers::pi * column / columns);
    double last = 0;
    double before = 0;
    for (const double sample : wave)
      before = std::exchange(last, sample + 2 * turn.real() * last - before);
    amplitudes.push_back(std::abs(last - before * turn));
  }
  return amplitudes;
}

}  // namespace

std::vector<float> parameter_block(const ShaderEffect& effect, ColorSpace space) {
  const shader::Program& program = shader::program_of(effect.shader);
  std::vector<float> block;
  for (const Parameter& parameter : program.info.parameters) {
    const ParameterValue& value = effect.value_of(parameter.name);
    const auto* color = std::get_if<Color>(&value);
    NumberList numbers = color != nullptr && program.pixels == ShaderPixels::linear
                             ? light_of(*color, space)
                             : shader::numbers_of(value);
    numbers.resize(4 * static_cast<std::size_t>(shader::slots_of(parameter)), 1);
    append(block, numbers);
  }
  return block;
}

std::vector<float> builtin_block(const ShaderEffect& effect, const Circumstances& where) {
  std::vector<float> block;
  for (const Builtin builtin : shader::program_of(effect.shader).builtins)
    append(block, value_of(builtin, effect, where));
  return block;
}

Frame sound_picture(const ShaderEffect& effect, const shader::Texture& texture) {
  const int columns = texture.index;
  const std::span samples = samples_of(effect);
  Frame frame = Frame::allocate(
      {.size = {columns, 2}, .format = PixelFormat::rgba16, .alpha = Alpha::opaque});
  for (int channel = 0; channel < 2; ++channel) {
    std::vector<double> wave;
    for (std::size_t i = channel; i < samples.size(); i += 2)
      wave.push_back(std::isfinite(samples[i]) ? samples[i] : 0);
    std::vector<double> values(columns, 0.5);
    if (texture.role == shader::Texture::Role::spectrum) {
      values = spectrum(std::move(wave), columns);
      // A square root lifts music's quiet upper bands into sight.
      for (double& value : values) value = std::sqrt(value);
    } else if (!wave.empty()) {
      for (int x = 0; x < columns; ++x) values[x] += wave[x * wave.size() / columns] / 2;
    }
    // The left channel is the lower row, which ISF counts as the first.
    auto* row = reinterpret_cast<std::uint16_t*>(frame.plane(0).data +
                                                 (1 - channel) * frame.plane(0).stride);
    for (const double value : values)
      row = std::fill_n(row, 4, std::lround(std::clamp(value, 0.0, 1.0) * 65535));
  }
  return frame;
}

}  // namespace stagelight::plan
