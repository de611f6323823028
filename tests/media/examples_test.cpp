#include <fmt/core.h>

#include "support.hpp"

namespace stagelight::test {
namespace {

struct Example {
  const char* name;
  const char* moment;  ///< Of its picture in the gallery.
  const char* size;
  int seconds;
  const char* audio_codec;
};

constexpr std::array examples{
    Example{"studio", "1", "640x360", 6, "aac"}, Example{"news", "2.5", "640x360", 6, ""},
    Example{"short", "3", "270x480", 6, "aac"}, Example{"slideshow", "2.5", "640x360", 12, "aac"},
    Example{"call", "2.5", "640x360", 6, ""}};

class Examples : public MediaTest, public testing::WithParamInterface<Backend> {
 protected:
  static Outcome render(const Example& example, const std::string& options) {
    return run(fmt::format("stagelight render '{}/../examples/{}.json' --size {} -y {}",
                           STAGELIGHT_DOCS_FOLDER, example.name, example.size, options));
  }

  /// So small that JPEG's losses and the version of a font do not matter.
  static std::string thumbnail(const std::string& file) {
    return ffmpeg(fmt::format(
        "-i '{}' -vf format=rgb24,scale=16:16:flags=area -pix_fmt rgb24 -f rawvideo -", file));
  }

  static void expect_as_in_gallery(const Example& example, Backend backend) {
    const Outcome outcome = render(example, fmt::format("--backend {} --start {} -o out.png",
                                                        to_string(backend), example.moment));
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const std::string rendered = thumbnail("out.png");
    const std::string shown =
        thumbnail(fmt::format("{}/images/{}.jpg", STAGELIGHT_DOCS_FOLDER, example.name));
    ASSERT_EQ(rendered.size(), 16 * 16 * 3);
    for (std::size_t i = 0; i < rendered.size(); ++i) {
      ASSERT_NEAR(static_cast<std::uint8_t>(rendered[i]), static_cast<std::uint8_t>(shown.at(i)),
                  12)
          << example.name << " at " << i / 3 % 16 << ", " << i / 48;
    }
  }
};

TEST_F(Examples, EachRendersToItsEndWithoutAWarning) {
  for (const Example& example : examples) {
    SCOPED_TRACE(example.name);
    const Outcome outcome = render(example, "--backend cpu --fps 5 -o out.mp4");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.errors, testing::Not(testing::HasSubstr("warning")));
    EXPECT_EQ(ffprobe("out.mp4", "v", "nb_read_frames"), std::to_string(5 * example.seconds));
    EXPECT_EQ(ffprobe("out.mp4", "a", "codec_name"), example.audio_codec);
  }
}

TEST_P(Examples, EachLooksLikeItsPictureInTheGallery) {
  for (const Example& example : examples) expect_as_in_gallery(example, GetParam());
}

#if STAGELIGHT_TESTS_ALL_SHADERS
TEST_F(Examples, ThoseThatNeedVulkanLookLikeTheirPictures) {
  for (const char* name : {"shaders", "meshes", "relief"})
    expect_as_in_gallery({name, "1.5", "640x360", 4, ""}, Backend::automatic);
}
#endif

INSTANTIATE_TEST_SUITE_P(On, Examples, testing::ValuesIn(backends), backend_name);

}  // namespace
}  // namespace stagelight::test
