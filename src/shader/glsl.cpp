#include "shader/glsl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "shader/expression.hpp"

namespace stagelight::shader {
namespace {

/// With the position, that is the 128 components of every desktop GPU.
constexpr int most_locations = 31;

bool is_newer_keyword(std::string_view word) {
  return is_one_of(
      word, {"active",    "buffer", "coherent",   "common",   "filter",    "input",    "output",
             "partition", "patch",  "precise",    "readonly", "resource",  "restrict", "sample",
             "sampler",   "shared", "subroutine", "superp",   "writeonly", "smooth",   "flat"});
}

/// Those that old code defines for itself, because its GLSL lacked them or its driver let it.
bool is_builtin_function(std::string_view word) {
  return is_one_of(
      word,
      {"round",   "roundEven", "trunc",    "sinh",      "cosh",        "tanh",    "asinh",
       "acosh",   "atanh",     "inverse",  "transpose", "determinant", "fma",     "modf",
       "isnan",   "isinf",     "distance", "sign",      "reflect",     "refract", "smoothstep",
       "texture", "noise1",    "noise2",   "noise3",    "noise4"});
}

std::size_t argument_count(TokenSpan from_bracket) {
  // No call worth renaming is longer, and the bound keeps nested calls from taking quadratic time.
  constexpr std::size_t longest = 1000;
  const Origins unused;
  const TokenSpan inside = from_bracket.subspan(1, std::min(from_bracket.size() - 1, longest));
  return split_at_commas(Cursor(inside, unused).take_until({")"})).size();
}

std::string_view glsl_type(ParameterType type) {
  using enum ParameterType;
  if (type == boolean || type == toggle || type == event) return "bool";
  if (type == integer) return "int";
  if (type == number) return "float";
  if (type == pair) return "vec2";
  if (type == vec3) return "vec3";
  return type == matrix ? "mat4" : "vec4";
}

}  // namespace

std::string glsl_name(std::string_view name) {
  return (is_newer_keyword(name) ? "sl_own_" : "") + std::string(name);
}

void modernize(Tokens& tokens) {
  std::set<std::pair<std::string, std::size_t>> own_functions;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    if (!token.is_word()) continue;
    const TokenSpan rest = TokenSpan(tokens).subspan(i + 1);
    const std::string_view next = rest.empty() ? std::string_view() : rest[0].text;
    if (next == "(" && is_builtin_function(token.text)) {
      const std::pair function{token.text, argument_count(rest)};
      if (depth == 0 && i > 0 && tokens[i - 1].is_word()) own_functions.insert(function);
      if (own_functions.contains(function)) token.text = "sl_own_" + token.text;
    } else if (next == "(" && is_one_of(token.text, {"texture2D", "texture2DLod"})) {
      token.text = "sl_texture";
    } else if (!is_one_of(next, {"in", "out", "varying"})) {
      token.text = glsl_name(token.text);
    }
  }
}

std::string declare_names(Program& program, std::span<const Tokens* const> stages,
                          std::span<const Uniform> builtins,
                          std::span<const std::pair<std::string, Texture>> textures) {
  std::set<std::string_view> words;
  for (const Tokens* stage : stages) {
    for (const Token& token : *stage) words.insert(token.text);
  }
  // Plain globals rather than members of the blocks, so that code may assign to them and hide them.
  std::string text;
  for (const auto& [type, name, builtin] : builtins) {
    if (words.contains(name))
      text += fmt::format("{} {} = {};\n", type, name,
                          read_from("sl_builtins", slot_of(builtin, program), type));
  }
  int slots = 0;
  for (const Parameter& parameter : program.info.parameters) {
    const std::string_view type = glsl_type(parameter.type);
    if (const std::string name = glsl_name(parameter.name); words.contains(name))
      text += fmt::format("{} {} = {};\n", type, name, read_from("sl_parameters", slots, type));
    slots += slots_of(parameter);
  }
  for (const auto& [name, texture] : textures) {
    if (!words.contains(glsl_name(name))) continue;
    text += fmt::format("layout(binding = {}) uniform sampler2D {};\n",
                        first_texture_binding + program.textures.size(), glsl_name(name));
    program.textures.push_back(texture);
  }
  return fmt::format(
      "layout(binding = {}) uniform sl_Parameters {{ vec4 sl_parameters[{}]; }};\n"
      "layout(binding = {}) uniform sl_Builtins {{ vec4 sl_builtins[{}]; }};\n{}",
      parameters_binding, std::max(slots, 1), builtins_binding,
      std::max<std::size_t>(program.builtins.size(), 1), text);
}

void write_version(Listing& listing, const Preprocessed& code) {
  listing.write("#version 450");
  for (const std::string& extension : code.extensions) listing.write("#extension " + extension);
}

void Varyings::write_vertex_shader(TokenSpan tokens, Listing& listing) {
  write(tokens, listing, true);
}

bool Varyings::write_fragment_shader(TokenSpan tokens, Listing& listing) {
  write(tokens, listing, false);
  return has_own_output_;
}

void Varyings::write(TokenSpan tokens, Listing& listing, bool is_vertex) {
  Cursor code(tokens, origins_);
  while (!code.at_end()) {
    const TokenSpan from_here = code.rest();
    if (code.accept("layout")) code.take_bracketed("(");
    std::string qualifiers;
    while (code.sees("flat") || code.sees("smooth") || code.sees("noperspective") ||
           code.sees("centroid"))
      qualifiers += code.take().text + " ";
    if (code.sees("varying") || code.sees("in") || code.sees("out")) {
      Cursor statement(code.take_until({";"}), origins_);
      code.expect(";");
      declare(statement, qualifiers, listing, is_vertex);
      continue;
    }
    // Nothing sets a uniform of the file's own, so it keeps its initial value.
    const TokenSpan kept = code.accept("uniform") ? code.rest() : from_here;
    code.take_until({";", "{"});
    if (code.sees("{")) code.take_bracketed("{");
    code.accept(";");
    listing.write(kept.first(kept.size() - code.rest().size()), origins_);
  }
}

void Varyings::declare(Cursor& statement, const std::string& qualifiers, Listing& listing,
                       bool is_vertex) {
  const Token& storage = statement.take();
  if (is_vertex && storage == "in")
    statement.refuse("a vertex shader has no inputs; use gl_VertexIndex");
  while (statement.accept("lowp") || statement.accept("mediump") || statement.accept("highp")) {
  }
  const std::string& type = statement.take_word().text;
  do {
    const Token& name = statement.take_word();
    const bool is_array = statement.sees("[");
    const double length = is_array ? evaluate(statement.take_bracketed("[")).value_or(0) : 1;
    if (std::isnan(length) || length < 1 || length > most_locations)
      statement.refuse(
          fmt::format("the length of {} must be a number from 1 to {}", name.text, most_locations));
    const std::string shape =
        is_array ? fmt::format("{}[{}]", type, static_cast<int>(length)) : type;
    std::string prefix;
    if (is_vertex) {
      by_name_[name.text] = {shape, next_location_};
      prefix = fmt::format("layout(location = {}) {}out ", next_location_, qualifiers);
      next_location_ +=
          static_cast<int>(length) *
          (type.size() > 3 && type.starts_with("mat") ? std::clamp(type[3] - '0', 1, 4) : 1);
      if (next_location_ > most_locations)
        statement.refuse("too many values pass from the vertex shader");
    } else if (storage == "out") {
      if (!std::exchange(has_own_output_, true)) prefix = "layout(location = 0) out ";
    } else if (const auto found = by_name_.find(name.text); found != by_name_.end()) {
      if (found->second.shape != shape)
        statement.refuse(
            fmt::format("{} is a {} in the vertex shader", name.text, found->second.shape));
      prefix = fmt::format("layout(location = {}) {}in ", found->second.location, qualifiers);
    }
    listing.write(fmt::format("{}{} {};", prefix, shape, name.text), name.at);
  } while (statement.accept(","));
  if (!statement.at_end()) statement.expect(";");
}

}  // namespace stagelight::shader
