#pragma once

#include <map>

#include "shader/translation.hpp"

// What ISF and effects from code share: GLSL in which the host declares every name.

namespace stagelight::shader {

/// The GLSL identifier for a name that a file chose, which may since have become a keyword.
std::string glsl_name(std::string_view name);

/// Makes code that was written for OpenGL 2 or OpenGL ES 2 fit for GLSL 4.50.
void modernize(Tokens& tokens);

/// Declares the names that `stages` mention, and adds the built-in values and textures among them
/// to the program.
std::string declare_names(Program& program, std::span<const Tokens* const> stages,
                          std::span<const Uniform> builtins,
                          std::span<const std::pair<std::string, Texture>> textures);

/// Gives the values that pass from a vertex shader to a fragment shader their locations, by name.
/// Location 0 is the host's.
class Varyings {
 public:
  explicit Varyings(const Origins& origins) : origins_(origins) {}

  void write_vertex_shader(TokenSpan tokens, Listing& listing);

  /// False if the code has no output of its own.
  bool write_fragment_shader(TokenSpan tokens, Listing& listing);

 private:
  struct Varying {
    std::string shape;
    int location;
  };

  void write(TokenSpan tokens, Listing& listing, bool is_vertex);
  void declare(Cursor& statement, const std::string& qualifiers, Listing& listing, bool is_vertex);

  const Origins& origins_;
  std::map<std::string, Varying> by_name_;
  int next_location_ = 1;
  bool has_own_output_ = false;
};

/// `#version`, and the `#extension` lines of `code`.
void write_version(Listing& listing, const Preprocessed& code);

}  // namespace stagelight::shader
