#include "shader/expression.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stagelight::shader {
namespace {

constexpr int deepest = 64;

/// Higher binds tighter; 0 is no binary operator.
int precedence_of(std::string_view symbol) {
  constexpr std::array<std::string_view, 10> levels{
      " || ", " && ", " | ", " ^ ", " & ", " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
  const std::string word = " " + std::string(symbol) + " ";
  for (int level = 0; level < std::ssize(levels); ++level) {
    if (levels[level].find(word) != std::string_view::npos) return level + 1;
  }
  return 0;
}

double truth(bool holds) { return holds ? 1 : 0; }

std::int64_t bits_of(double value) {
  return std::abs(value) < 1e18 ? static_cast<std::int64_t>(value) : 0;
}

double combined(std::string_view symbol, double a, double b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "/") return a / b;
  if (symbol == "%") return std::fmod(a, b);
  if (symbol == "<") return truth(a < b);
  if (symbol == ">") return truth(a > b);
  if (symbol == "<=") return truth(a <= b);
  if (symbol == ">=") return truth(a >= b);
  if (symbol == "==") return truth(a == b);
  if (symbol == "!=") return truth(a != b);
  if (symbol == "&&") return truth(a != 0 && b != 0);
  if (symbol == "||") return truth(a != 0 || b != 0);
  if (symbol == "<<") return a * std::exp2(b);
  if (symbol == ">>") return std::floor(a / std::exp2(b));
  if (symbol == "&") return static_cast<double>(bits_of(a) & bits_of(b));
  return static_cast<double>(symbol == "|" ? bits_of(a) | bits_of(b) : bits_of(a) ^ bits_of(b));
}

std::optional<double> called(std::string_view name, const NumberList& with) {
  if (name == "min") return std::ranges::min(with);
  if (name == "max") return std::ranges::max(with);
  if (name == "pow" && with.size() == 2) return std::pow(with[0], with[1]);
  if (with.size() != 1) return {};
  if (name == "floor") return std::floor(with[0]);
  if (name == "ceil") return std::ceil(with[0]);
  if (name == "round") return std::round(with[0]);
  if (name == "abs") return std::abs(with[0]);
  if (name == "sqrt") return std::sqrt(with[0]);
  return {};
}

std::optional<double> literal(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_hexadecimal) text.remove_prefix(2);
  double value = 0;
  const auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), value,
                      is_hexadecimal ? std::chars_format::hex : std::chars_format::general);
  const bool has_only_suffix =
      text.find_first_not_of("fFhHlLuU", rest - text.data()) == std::string_view::npos;
  return error == std::errc{} && has_only_suffix ? std::optional(value) : std::nullopt;
}

/// After a fault it runs to the end at once, and its values mean nothing.
class Evaluator {
 public:
  Evaluator(TokenSpan tokens, const Lookup& lookup, Arithmetic arithmetic)
      : rest_(tokens), lookup_(lookup), arithmetic_(arithmetic) {}

  std::optional<double> run() {
    const double value = conditional(0);
    return is_faulty_ || !rest_.empty() ? std::nullopt : std::optional(value);
  }

 private:
  double fault() {
    is_faulty_ = true;
    rest_ = {};
    return 0;
  }

  double or_fault(std::optional<double> value) { return value ? *value : fault(); }

  bool accept(std::string_view text) {
    const bool is_next = !rest_.empty() && rest_.front() == text;
    if (is_next) rest_ = rest_.subspan(1);
    return is_next;
  }

  double conditional(int depth) {
    const double test = binary(1, depth);
    if (!accept("?")) return test;
    const double yes = conditional(depth + 1);
    const double no = accept(":") ? conditional(depth + 1) : fault();
    return test != 0 ? yes : no;
  }

  double binary(int least_precedence, int depth) {
    double value = unary(depth);
    while (!rest_.empty() && precedence_of(rest_.front().text) >= least_precedence) {
      const std::string_view symbol = rest_.front().text;
      accept(symbol);
      value = combined(symbol, value, binary(precedence_of(symbol) + 1, depth));
      if (arithmetic_ == Arithmetic::whole) value = std::trunc(value);
    }
    return value;
  }

  double unary(int depth) {
    if (depth > deepest || rest_.empty()) return fault();
    if (accept("-")) return -unary(depth + 1);
    if (accept("+") || accept("$")) return unary(depth + 1);
    if (accept("!")) return truth(unary(depth + 1) == 0);
    if (accept("~")) return -unary(depth + 1) - 1;
    if (accept("(")) {
      const double value = conditional(depth + 1);
      return accept(")") ? value : fault();
    }
    const Token& token = rest_.front();
    accept(token.text);
    if (token.kind == Token::Kind::number) return or_fault(literal(token.text));
    if (!token.is_word()) return fault();
    if (token == "true" || token == "false") return truth(token == "true");
    if (!accept("(")) return lookup_ ? or_fault(lookup_(token.text)) : fault();
    NumberList arguments{conditional(depth + 1)};
    while (accept(",")) arguments.push_back(conditional(depth + 1));
    return accept(")") ? or_fault(called(token.text, arguments)) : fault();
  }

  TokenSpan rest_;
  const Lookup& lookup_;
  Arithmetic arithmetic_;
  bool is_faulty_ = false;
};

}  // namespace

std::optional<double> evaluate(TokenSpan tokens, const Lookup& lookup, Arithmetic arithmetic) {
  return Evaluator(tokens, lookup, arithmetic).run();
}

Formula parse_formula(std::string_view text, std::span<const Parameter> parameters) {
  Tokens tokens = tokenize(text);
  const auto is_known = [&](std::string_view name) {
    const bool exists = name == "WIDTH" || name == "HEIGHT" ||
                        std::ranges::find(parameters, name, &Parameter::name) != parameters.end();
    return exists ? std::optional(1.0) : std::nullopt;
  };
  if (!evaluate(tokens, is_known)) return {};
  return [tokens = std::move(tokens)](const Lookup& lookup) {
    return evaluate(tokens, lookup).value_or(0);
  };
}

}  // namespace stagelight::shader
