#include <fstream>
#include <random>

#include "ink.hpp"

namespace stagelight::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Vec2 box{640, 360};
constexpr const char* timing = "00:00:01,000 --> 00:00:02,500\n";
constexpr const char* script_header =
    "[Script Info]\nScriptType: v4.00+\nPlayResX: 320\nPlayResY: 180\n\n[V4+ Styles]\n"
    "Format: Name, Fontname, Fontsize, PrimaryColour, ScaleX, ScaleY, Alignment\n"
    "Style: Default,DejaVu Sans,30,&H000000FF,100,100,7\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Text\n";

class Subtitles : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(file_); }

  SubtitlePainter open(const std::string& text) {
    std::ofstream(file_, std::ios::binary) << text;
    return SubtitlePainter(file_, log_into(warnings_));
  }

  Ink draw_cue(const std::string& text, const SubtitleStyle& style = {}) {
    return {*open(timing + text).paint(1.5, style), box};
  }

  std::filesystem::path file_ = std::filesystem::path(testing::TempDir()) /
                                ("자막 " + std::to_string(std::random_device()()) + ".srt");
  std::vector<std::string> warnings_;
};

TEST_F(Subtitles, ACueShowsFromItsStartUntilItsEndAsOnePicture) {
  SubtitlePainter painter = open("1\n00:00:00,290 --> 00:00:02,500\nHello\n");
  EXPECT_EQ(painter.duration_seconds(), 2.5);
  EXPECT_EQ(painter.paint(0.289), nullptr);
  const auto graphic = painter.paint(0.29);
  ASSERT_NE(graphic, nullptr);
  EXPECT_EQ(painter.paint(2.499), graphic);
  EXPECT_EQ(painter.paint(2.5), nullptr);

  const Ink ink(*graphic, box);
  EXPECT_NEAR(ink.left + ink.right, box.x, 4);
  EXPECT_GT(ink.top, 0.8 * box.y);
  EXPECT_THAT(warnings_, ElementsAre());
}

TEST_F(Subtitles, FilesAsPeopleSaveThemLookAlike) {
  const Ink clean = draw_cue("Two\nlines");
  for (const char* text : {
           "\xEF\xBB\xBF"
           "1\r\n00:00:01,000 --> 00:00:02,500\r\nTwo\r\nlines\r\n\r\n",
           "1\r00:00:01,000 --> 00:00:02,500\rTwo\rlines",
           "1\r\r\n00:00:01,000 --> 00:00:02,500\r\r\nTwo\r\r\nlines\r\r\n",
           "\n\n7 \n0:0:1.0-->0:0:2.5  X1:10 X2:20\n Two \n\nlines\n\n\n",
           "1\n00:00:01,000 --> 00:00:02,500\nTwo<br>lines\n2\n00:00:03,000 --> 00:00:04,000\nNext",
           "WEBVTT - x\nKind: captions\n\nNOTE a\nb\n\nSTYLE\n::cue {}\n\nintro\n"
           "00:01.000 --> 00:02.500 align:center line:90%\n<v "
           "Ann>T<00:01.200>wo\n<c.x>l&#105;nes</c>",
       }) {
    EXPECT_TRUE(Ink(*open(text).paint(1.5), box).pixels == clean.pixels) << text;
  }
}

TEST_F(Subtitles, TagsStyleTheCue) {
  const SubtitleStyle style{.font_size = 60, .stroke_width = 0};
  EXPECT_GT(draw_cue("<B>H</B>", style).area, 1.3 * draw_cue("H", style).area);
  EXPECT_GT(draw_cue("<font face=x color=\"#FF8000\">H</font>", style).count({255, 128, 0, 255}),
            99);
  EXPECT_LT(draw_cue("{\\an8}H").bottom, 0.2 * box.y);
  EXPECT_LT(Ink(*open("WEBVTT\n\n00:01.000 --> 00:02.000 line:0\nH").paint(1), box).bottom, 72);
}

TEST_F(Subtitles, OtherTextStaysText) {
  const auto width = [&](const std::string& text) {
    const Ink ink = draw_cue(text, {.font = "DejaVu Sans Mono", .font_size = 30});
    return ink.right - ink.left;
  };
  for (const char* text : {"H{abc}H", "H<abc>H", "HC:\\NeH", "H --> H", "HR&D;xH"}) {
    EXPECT_NEAR(width(text), width("HHHHHHH"), 1) << text;
  }
}

TEST_F(Subtitles, FontSizeIsTheEmAsInText) {
  // DejaVu Sans has 2048 units to the em, and capitals 1493 high.
  const Ink ink = draw_cue(
      "H", {.font = "DejaVu Sans", .font_size = 100, .fill = {0, 1, 0}, .stroke_width = 0});
  EXPECT_NEAR(ink.bottom - ink.top, 100.0 * 1493 / 2048, 2);
  EXPECT_GT(ink.count({0, 255, 0, 255}), 1000);
}

TEST_F(Subtitles, AScriptKeepsItsOwnStyleAndMoves) {
  SubtitlePainter painter =
      open(std::string(script_header) +
           "Dialogue: 0,0:00:01.00,0:00:03.00,Default,{\\move(0,0,100,0)}H\n");
  const Ink early(*painter.paint(1), box);
  const Ink late(*painter.paint(2), box);
  EXPECT_GT(early.count({255, 0, 0, 255}), 100);
  EXPECT_NEAR(late.left - early.left, 100, 1);
}

TEST_F(Subtitles, APictureDoesNotDependOnEarlierOnes) {
  const std::string script = std::string(script_header) +
                             "Dialogue: 0,0:00:00.00,0:00:02.00,Default,First\n"
                             "Dialogue: 0,0:00:01.00,0:00:04.00,Default,Second\n";
  SubtitlePainter painter = open(script);
  const Ink both(*painter.paint(1.5), box);
  const Ink after(*painter.paint(3), box);
  EXPECT_GT(both.bottom, after.bottom + 30);
  EXPECT_TRUE(after.pixels == Ink(*open(script).paint(3), box).pixels);
}

TEST_F(Subtitles, WarnsOfAnUnknownFontAndAMissingCharacter) {
  draw_cue("a\U0010FF00", {.font = "No Such Face"});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("No Such Face"), HasSubstr("U+10FF00")));
}

TEST_F(Subtitles, MistakesNameTheFileAndTheLine) {
  const std::string first = std::string("1\n") + timing + "Hi\n\n";
  const std::string header = script_header;
  const std::vector<std::pair<std::string, std::string>> cases{
      {first + "2\n00:00:03,000 -> 00:00:04,000\nHo", ".srt: line 6: expected times"},
      {first + "2\n00:00:03,000 --> 00:00:0x,000\nHo", "line 6: \"00:00:0x,000\" is not a time"},
      {first + "2\n00:00:05,000 --> 00:00:04,000\nHo", "line 6: the cue ends before it starts"},
      {first + "caf\xE9", "line 5: this is not UTF-8"},
      {std::string("\xFF\xFE"
                   "1\0\n\0",
                   6),
       "line 1: this is not UTF-8"},
      {"Dear diary", "line 1: expected times"},
      {header + "Dialogue: 0,0:00:01.00,soon,Default,Hi", "line 12: \"soon\" is not a time"},
      {header + "Dialogue: 0,0:00:01.00", "line 12: this Dialogue line has fewer fields"},
      {"[Script Info]\n", "no [Events]"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { open(mistake.first); }, refuses_with(mistake.second));
  }
  EXPECT_THAT([] { SubtitlePainter("gone.srt"); }, refuses_with("gone.srt: No such file"));
}

TEST_F(Subtitles, ADamagedFileIsDrawnOrRefused) {
  const std::string srt =
      std::string("1\n") + timing + "<i>a</i> &amp; {\\an8}<font color=red>b\n\n";
  const std::string ass =
      script_header + std::string("Dialogue: 0,0:00:01.00,0:00:03.00,Default,a");
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 120; ++round) {
    std::string text = round % 2 == 0 ? srt + srt : ass;
    for (int edit = 0; edit < 3; ++edit)
      text[random() % text.size()] = text[random() % text.size()];
    try {
      if (const auto graphic = open(text).paint(1.5)) Ink(*graphic, {64, 36});
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr(".srt: "));
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(10), testing::Lt(110)));
}

}  // namespace
}  // namespace stagelight::test
