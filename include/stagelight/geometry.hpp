#pragma once

// The origin is top left, y points down, and pixel centres lie at halves.

namespace stagelight {

/// Whole pixels.
struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

struct Vec2 {
  double x = 0;
  double y = 0;

  bool operator==(const Vec2&) const = default;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  bool operator==(const Rect&) const = default;
};

/// Canvas pixels (a plain number converts), a share of the parent, or the source's natural size.
struct Length {
  enum class Unit { pixels, percent, automatic };

  constexpr Length(double amount = 0, Unit in = Unit::pixels)  // NOLINT(*-explicit-*)
      : value(amount), unit(in) {}

  double value;
  Unit unit;

  bool operator==(const Length&) const = default;
};

constexpr Length percent(double value) { return {value, Length::Unit::percent}; }

/// For a layer's size only: on one side it keeps the proportions, on both it is the natural size.
inline constexpr Length auto_length{0, Length::Unit::automatic};

struct Lengths {
  Length x{};
  Length y{};

  bool operator==(const Lengths&) const = default;
};

}  // namespace stagelight
