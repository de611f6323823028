#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stagelight/error.hpp"

// The words of GLSL and HLSL, each with the place that it came from.

namespace stagelight::shader {

/// Line 0 is code that Stagelight wrote.
struct Location {
  int file = 0;
  int line = 0;

  bool operator==(const Location&) const = default;
};

/// The names that locations refer to. The first is the shader's own.
class Origins {
 public:
  int add(std::string name);

  /// Throws an Error that names the file and the line.
  [[noreturn]] void refuse(Location at, std::string_view cause,
                           ErrorCode code = ErrorCode::invalid_input) const;

 private:
  std::vector<std::string> names_;
};

struct Token {
  enum class Kind { word, number, string, symbol };

  Kind kind = Kind::symbol;
  std::string text{};  ///< A string's has its quotes.
  Location at{};
  bool starts_line = false;
  bool follows_space = false;

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

/// Without comments. With a negative `file`, the tokens have no location.
Tokens tokenize(std::string_view text, int file = -1);

bool is_identifier(std::string_view text);

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view other : words) {
    if (word == other) return true;
  }
  return false;
}

bool mentions(TokenSpan tokens, std::string_view word);

/// With spaces between.
std::string joined(TokenSpan tokens);

/// At the commas that lie outside any brackets. No tokens make no parts.
std::vector<TokenSpan> split_at_commas(TokenSpan tokens);

/// Reads tokens from front to back, and refuses what does not fit.
class Cursor {
 public:
  Cursor(TokenSpan tokens, const Origins& origins) : rest_(tokens), origins_(origins) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] TokenSpan rest() const { return rest_; }
  [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const {
    return ahead < rest_.size() && rest_[ahead] == text;
  }

  const Token& take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  const Token& take_word();

  /// What lies between the bracket that comes next and its partner.
  TokenSpan take_bracketed(std::string_view opening);

  /// All before the first of `stops` that lies outside any brackets, or else before the end.
  TokenSpan take_until(std::initializer_list<std::string_view> stops);

  /// At the next token, or else the last.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  [[noreturn]] void refuse_without(std::string_view wanted) const;

  TokenSpan rest_;
  const Origins& origins_;
  Location last_{};
};

}  // namespace stagelight::shader
