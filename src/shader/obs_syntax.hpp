#pragma once

#include <map>

#include "shader/translation.hpp"

// An OBS effect, taken apart at its top level. Bodies stay tokens, for the compiler to read.

namespace stagelight::shader::obs {

/// A member of a struct, or a parameter of a function.
struct Field {
  std::string type{};
  std::string name{};
  std::string semantic{};  ///< In capitals, as in POSITION, TARGET, VERTEXID or TEXCOORD0.
};

struct Variable {
  std::string type{};
  Token name{};
  std::map<std::string, TokenSpan> annotations{};
  TokenSpan initial{};
};

struct Function {
  Field result{};  ///< With the function's name.
  std::vector<Field> parameters{};
};

/// What goes to the compiler, without semantics.
struct Declaration {
  Tokens tokens{};
  std::optional<Function> function{};
};

struct Call {
  Token name{};
  std::vector<TokenSpan> arguments{};
};

struct TechniquePass {
  Call vertex{};
  Call pixel{};
};

struct Technique {
  Token name{};
  std::vector<TechniquePass> passes{};
};

/// It points into the tokens that it was parsed from.
struct Syntax {
  std::vector<Variable> uniforms{};
  std::vector<std::pair<Token, Sampler>> samplers{};
  std::map<std::string, std::vector<Field>> structs{};
  std::vector<Declaration> declarations{};
  std::vector<Technique> techniques{};
};

Syntax parse(TokenSpan tokens, const Origins& origins);

/// Writes the declarations that each stage of `pass` reaches, and entry points that call into
/// them. `size` is code for the target's size. Returns the number of vertices to draw as a strip.
int write_stages(const Syntax& syntax, const TechniquePass& pass, const std::string& size,
                 const Origins& origins, ModuleSource& module);

}  // namespace stagelight::shader::obs
