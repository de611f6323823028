#include "shader/obs_syntax.hpp"

#include <algorithm>

namespace stagelight::shader::obs {
namespace {

std::string in_capitals(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

/// OBS's spelling and Direct3D's come out the same.
std::string take_semantic(Cursor& code) {
  if (!code.accept(":")) return {};
  std::string name = in_capitals(code.take_word().text);
  if (name.starts_with("SV_")) name.erase(0, 3);
  if (name == "TEXCOORD" || name == "COLOR") return name + "0";
  return name == "TARGET0" ? "TARGET" : name;
}

void append(Tokens& to, TokenSpan tokens) { to.insert(to.end(), tokens.begin(), tokens.end()); }

Address address_of(const std::string& word) {
  if (word == "WRAP" || word == "REPEAT") return Address::wrap;
  if (word.starts_with("MIRROR")) return Address::mirror;
  return word == "BORDER" ? Address::border : Address::clamp;
}

/// Vulkan has three border colours. OBS writes any, as AARRGGBB.
Border border_of(std::string digits) {
  if (digits.starts_with("0X")) digits.erase(0, 2);
  if (digits.size() != 8 || digits[0] < '8') return Border::transparent;
  return digits[4] < '8' ? Border::black : Border::white;
}

class Parser {
 public:
  Parser(TokenSpan tokens, const Origins& origins) : code_(tokens, origins), origins_(origins) {}

  Syntax run() && {
    while (!code_.at_end()) {
      if (code_.accept(";")) continue;
      if (code_.sees("uniform")) {
        read_uniform();
      } else if (code_.accept("sampler_state")) {
        read_sampler();
      } else if (code_.accept("technique")) {
        read_technique();
      } else if (code_.sees("struct")) {
        read_struct();
      } else {
        read_other();
      }
    }
    return std::move(syntax_);
  }

 private:
  /// The tokens from `start` up to where the reading has got.
  [[nodiscard]] TokenSpan since(TokenSpan start) const {
    return start.first(start.size() - code_.rest().size());
  }

  /// OBS survives a missing semicolon after a string.
  TokenSpan take_value(std::initializer_list<std::string_view> stops) {
    const TokenSpan start = code_.rest();
    while (!code_.at_end() && code_.rest()[0].kind == Token::Kind::string) code_.take();
    return since(start).empty() ? code_.take_until(stops) : since(start);
  }

  void read_uniform() {
    code_.expect("uniform");
    code_.accept("const");
    if (code_.sees("[", 2)) return read_other();  // Nothing can set an array.
    const std::string& type = code_.take_word().text;
    do {
      Variable variable{type, code_.take_word()};
      bool has_value = false;
      if (code_.accept("<")) {
        while (!code_.accept(">") && !has_value) {
          has_value = code_.accept(">=");
          if (has_value || code_.accept(";")) continue;
          code_.take_word();
          const std::string& name = code_.take_word().text;
          if (code_.accept("=")) variable.annotations[name] = take_value({";", ">", ">="});
        }
      }
      if (has_value || code_.accept("=")) variable.initial = take_value({";", ","});
      syntax_.uniforms.push_back(std::move(variable));
    } while (code_.accept(","));
    if (type != "string") code_.expect(";");
  }

  void read_sampler() {
    const Token& name = code_.take_word();
    Cursor body(code_.take_bracketed("{"), origins_);
    Sampler sampler{.is_linear = false};
    while (!body.at_end()) {
      const std::string key = in_capitals(body.take_word().text);
      body.expect("=");
      const std::string value = in_capitals(joined(body.take_until({";"})));
      body.accept(";");
      if (key == "FILTER")
        sampler.is_linear = value.find("MAG_POINT") == std::string::npos &&
                            !is_one_of(value, {"POINT", "MIN_MAG_MIP_POINT"});
      if (key == "BORDERCOLOR") sampler.border = border_of(value);
      if (is_one_of(key, {"ADDRESSU", "ADDRESSV", "ADDRESSW"}))
        sampler.address[key.back() - 'U'] = address_of(value);
    }
    syntax_.samplers.emplace_back(name, sampler);
  }

  void read_technique() {
    Technique technique{code_.take_word()};
    Cursor body(code_.take_bracketed("{"), origins_);
    while (!body.at_end()) {
      if (body.accept(";")) continue;
      body.expect("pass");
      if (!body.sees("{")) body.take_word();
      Cursor states(body.take_bracketed("{"), origins_);
      TechniquePass pass;
      while (!states.at_end()) {
        const std::string& key = states.take_word().text;
        const bool is_vertex = key == "vertex_shader" || key == "vertex_program";
        if (is_vertex || key == "pixel_shader" || key == "pixel_program") {
          states.expect("=");
          Call& call = is_vertex ? pass.vertex : pass.pixel;
          call.name = states.take_word();
          call.arguments = split_at_commas(states.take_bracketed("("));
        }
        states.take_until({";"});
        states.accept(";");
      }
      if (pass.vertex.name.text.empty() || pass.pixel.name.text.empty())
        origins_.refuse(technique.name.at, "each pass needs a vertex_shader and a pixel_shader");
      technique.passes.push_back(std::move(pass));
    }
    syntax_.techniques.push_back(std::move(technique));
  }

  /// Copies fields to `to` without their semantics.
  std::vector<Field> read_fields(TokenSpan tokens, std::string_view separator, Tokens& to) const {
    std::vector<Field> fields;
    for (Cursor list(tokens, origins_); !list.at_end();) {
      const TokenSpan words = list.take_until({":", "=", separator});
      append(to, words);
      const std::string semantic = take_semantic(list);
      if (words.size() >= 2)
        fields.push_back({words[words.size() - 2].text, words.back().text, semantic});
      append(to, list.take_until({separator}));
      if (!list.at_end()) to.push_back(list.take());
    }
    return fields;
  }

  void read_struct() {
    Tokens tokens{code_.take(), code_.take_word()};
    const TokenSpan start = code_.rest();
    const TokenSpan body = code_.take_bracketed("{");
    tokens.push_back(start.front());
    std::vector<Field> fields = read_fields(body, ";", tokens);
    syntax_.structs[tokens[1].text] = std::move(fields);
    tokens.push_back(since(start).back());
    tokens.push_back({.text = ";", .at = tokens.back().at});
    syntax_.declarations.push_back({std::move(tokens)});
  }

  void read_other() {
    const TokenSpan start = code_.rest();
    const TokenSpan head = code_.take_until({"(", "=", ";"});
    Declaration declaration;
    Tokens& tokens = declaration.tokens;
    if (head.size() < 2 || !code_.sees("(")) {
      // In HLSL, a global that is not static would be one more uniform.
      if (!mentions(head, "static") && !mentions(head, "typedef"))
        tokens.push_back({Token::Kind::word, "static", start.empty() ? Location{} : start[0].at});
      code_.take_until({";"});
      code_.expect(";");
      append(tokens, since(start));
    } else {
      append(tokens, head);
      const TokenSpan signature = code_.rest();
      tokens.push_back(signature.front());
      Function function{{head[head.size() - 2].text, head.back().text},
                        read_fields(code_.take_bracketed("("), ",", tokens)};
      tokens.push_back(since(signature).back());
      function.result.semantic = take_semantic(code_);
      const TokenSpan body = code_.rest();
      if (!code_.accept(";")) code_.take_bracketed("{");
      append(tokens, since(body));
      declaration.function = std::move(function);
    }
    syntax_.declarations.push_back(std::move(declaration));
  }

  Cursor code_;
  const Origins& origins_;
  Syntax syntax_;
};

}  // namespace

Syntax parse(TokenSpan tokens, const Origins& origins) { return Parser(tokens, origins).run(); }

}  // namespace stagelight::shader::obs
