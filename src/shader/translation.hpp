#pragma once

#include <limits>

#include "shader/preprocessor.hpp"
#include "shader/program.hpp"

// Each dialect becomes plain GLSL or HLSL, and a Program that lacks only its compiled code. Nothing
// before `compile` needs the compiler or touches a file itself.

namespace stagelight::shader {

/// Code for the compiler, which remembers where each of its lines came from.
class Listing {
 public:
  /// Stagelight's own lines. A fault in them is reported at `blame`.
  void write(std::string_view text, Location blame = {});
  void write(TokenSpan tokens, const Origins& origins);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Location location_of(std::size_t line) const;

 private:
  std::string text_;
  std::vector<Location> lines_;
};

/// The entry point of each stage is `sl_main` in HLSL, and `main` in GLSL.
struct ModuleSource {
  Module state{};  ///< Without its id and its code.
  bool is_hlsl = false;
  Listing vertex{};
  Listing fragment{};
  Listing compute{};
};

struct Translation {
  Origins origins{};
  Program program{};
  std::vector<ModuleSource> modules{};  ///< One for each pass, or one for all.
};

struct SourceFile {
  std::string_view text;
  std::filesystem::path path;
  // For the files that it names.
  ReadFile read;
  std::function<bool(const std::filesystem::path&)> exists;
};

Translation translate_isf(const SourceFile& file);
Translation translate_obs(const SourceFile& file, std::string_view technique);
Translation translate(const ShaderDefinition& definition);

Program compile(const Translation& translation, const ShaderOptions& options);

/// A name that shaders can use for a value, and its type in their language.
struct Uniform {
  std::string_view type;
  std::string_view name;
  Builtin builtin;
};

/// The bounds of a parameter that states none.
inline constexpr double unbounded = std::numeric_limits<float>::max();

/// Fills in what the type implies, and widens the range to hold the default.
Parameter make_parameter(std::string name, std::string description, ParameterType type,
                         NumberList initial, std::optional<double> min, std::optional<double> max);

/// Names the roles, if the shader has inputs and a parameter with the usual names.
void find_transition(ShaderInfo& info);

/// Refuses more parameters, pictures or passes than any device need allow.
void check_counts(const Translation& translation);

/// The index of `builtin` among the vec4s of its block. It is added if it is new.
int slot_of(Builtin builtin, Program& program);

/// Code for a value of `type` that starts at `block[slot]`, in either language.
std::string read_from(std::string_view block, int slot, std::string_view type);

}  // namespace stagelight::shader
