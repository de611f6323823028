#include "backends.hpp"
#include "oracle.hpp"

namespace stagelight::test {
namespace {

constexpr Size ramp_size{877, 2};

FrameInfo hdr_info(Size size, Transfer transfer, double peak_nits = 0) {
  return {size,
          PixelFormat::yuv444p10,
          {.matrix = Matrix::bt2020,
           .transfer = transfer,
           .primaries = Primaries::bt2020,
           .peak_nits = peak_nits}};
}

/// Column x has the signal x / 876.
Frame grey_ramp(Transfer transfer, double peak_nits = 0) {
  return make_frame(hdr_info(ramp_size, transfer, peak_nits),
                    [](int channel, int x, int) { return channel == 0 ? 64 + x : 512; });
}

Output deep(Size size, ColorSpace space) { return {size, PixelFormat::yuv444p16, space}; }

/// As a 16-bit luma code.
double luma_of(double signal) { return 256 * (16 + 219 * signal); }

/// 16-bit codes to one 10-bit code.
constexpr double code_10 = 64;

TEST_P(EveryBackend, MapsPqToSdrByBt2390) {
  for (const auto& [stated, peak] :
       {std::pair{0.0, 1000.0}, {65535, 1000}, {250, 250}, {4000, 4000}, {10000, 10000}}) {
    const auto expected = [&](int x, int) {
      return luma_of(
          oracle::srgb_encode(oracle::bt2390(oracle::pq_decode(x / 876.0), peak, 203) / 203));
    };
    const Frame out =
        render(Layer{.source = grey_ramp(Transfer::pq, stated)}, deep(ramp_size, ColorSpace::sdr));
    EXPECT_TRUE(is_near(codes(out, 0), expected, code_10)) << stated;
  }
}

TEST_P(EveryBackend, ShowsHlgOnA1000NitDisplay) {
  const Layer layer{.source = grey_ramp(Transfer::hlg)};
  EXPECT_TRUE(is_near(
      codes(render(layer, deep(ramp_size, ColorSpace::sdr)), 0),
      [](int x, int) {
        return luma_of(
            oracle::srgb_encode(oracle::bt2390(oracle::hlg_grey_nits(x / 876.0), 1000, 203) / 203));
      },
      0.6 * code_10));
  EXPECT_TRUE(is_near(
      codes(render(layer, deep(ramp_size, ColorSpace::pq)), 0),
      [](int x, int) {
        return x < 4 ? anything : luma_of(oracle::pq_encode(oracle::hlg_grey_nits(x / 876.0)));
      },
      0.15 * code_10));
}

TEST_P(EveryBackend, BringsWideColoursIntoTheGamutKeepingHueAndLuminance) {
  const Frame frame = noise_frame(
      {{70, 34}, PixelFormat::rgb10a2, hdr_info({}, Transfer::pq).color, Alpha::opaque}, 1);
  const CodeAt source = code_reader(frame);
  const auto expected = [&](int channel, int x, int y) {
    if (channel == 3) return 1.0;
    const auto nits = [&](int i) { return oracle::pq_decode(source(i, x, y) / 1023); };
    oracle::Triple rgb = oracle::times(oracle::bt2020_to_bt709, {nits(0), nits(1), nits(2)});
    const double luminance = oracle::dot(oracle::bt709_luma, rgb);
    const double least = std::ranges::min(rgb);
    for (double& value : rgb)
      value = least < 0 ? std::lerp(luminance, value, luminance / (luminance - least)) : value;
    const double most = std::max(std::ranges::max(rgb), 1e-9);
    return rgb[channel] * oracle::bt2390(most, 1000, 203) / most / 203;
  };
  EXPECT_TRUE(is_near(render(Layer{.source = frame}, {frame.size(), PixelFormat::rgba16f}),
                      expected, 0.003));
}

TEST_P(EveryBackend, ConvertsWideGamutSdr) {
  const oracle::Triple wanted{0.7, 0.3, 0.1};
  for (const auto& [primaries, matrix] :
       {std::pair{Primaries::display_p3, oracle::bt709_to_display_p3},
        {Primaries::bt2020, oracle::bt709_to_bt2020}}) {
    const oracle::Triple wide = oracle::times(matrix, wanted);
    const auto code = [](double light, double top) { return top * oracle::srgb_encode(light); };
    const Frame frame =
        flat_frame({{8, 8}, PixelFormat::rgba16, {.primaries = primaries}},
                   {code(wide[0], 65535), code(wide[1], 65535), code(wide[2], 65535), 65535});
    EXPECT_TRUE(is_flat(render(Layer{.source = frame}, {{8, 8}, PixelFormat::rgba16}),
                        {code(0.7, 65535), code(0.3, 65535), code(0.1, 65535), 65535},
                        code_10 / 2));
  }
}

TEST_P(EveryBackend, PutsSdrWhiteAt203Nits) {
  for (const Source& white :
       {Source{Color{1, 1, 1}}, Source{flat_frame({.size = {8, 8}}, {235, 128, 128})}}) {
    // ITU-R BT.2408, table 1.
    EXPECT_TRUE(is_flat(render(Layer{.source = white}, {{8, 8}, PixelFormat::p010, ColorSpace::pq}),
                        {573, 512, 512}, 0));
    EXPECT_TRUE(
        is_flat(render(Layer{.source = white}, {{8, 8}, PixelFormat::p010, ColorSpace::hlg}),
                {721, 512, 512}, 0));
  }
}

TEST_P(EveryBackend, HdrPassesThroughItsOwnCanvas) {
  for (const auto& [transfer, space] :
       {std::pair{Transfer::pq, ColorSpace::pq}, {Transfer::hlg, ColorSpace::hlg}}) {
    const Frame frame = noise_frame(hdr_info({70, 34}, transfer, 4000), 2);
    EXPECT_TRUE(
        is_near(render(Layer{.source = frame}, {frame.size(), frame.format(), space}), frame, 0));
  }
}

TEST_P(EveryBackend, AFadeOnAnHdrCanvasScalesTheLight) {
  const Frame pq = render(Layer{.source = grey_ramp(Transfer::pq), .opacity = 0.5},
                          deep(ramp_size, ColorSpace::pq));
  EXPECT_TRUE(is_near(
      codes(pq, 0),
      [](int x, int) {
        return x < 4 ? anything : luma_of(oracle::pq_encode(oracle::pq_decode(x / 876.0) / 2));
      },
      0.2 * code_10));

  const Codes hlg = codes(render(Layer{.source = grey_ramp(Transfer::hlg), .opacity = 0.5},
                                 deep(ramp_size, ColorSpace::hlg)),
                          0);
  for (int x = 0; x < ramp_size.width; ++x) {
    const double wanted = oracle::hlg_grey_nits(x / 876.0) / 2;
    ASSERT_NEAR(oracle::hlg_grey_nits((hlg.at(x, 0) / 256 - 16) / 219), wanted,
                0.001 + wanted / 1000)
        << x;
  }
}

TEST_P(EveryBackend, KeysSeeHdrAsSdrAndLeaveItHdr) {
  const Frame frame = grey_ramp(Transfer::pq);
  const Frame out =
      render(Layer{.source = frame, .effects = {LumaKey{.threshold = 0.5, .softness = 0}}},
             {ramp_size, frame.format(), ColorSpace::pq});
  const double edge = 876 * oracle::pq_encode(203 * oracle::srgb_decode(0.5));
  EXPECT_TRUE(is_near(codes(out, 0), [&](int x, int) { return x < edge ? 64 : 64 + x; }, 0));
}

}  // namespace
}  // namespace stagelight::test
