// Entry points for a pass of an OBS effect. Direct3D pairs the two stages' values by semantic, and
// Vulkan by location; a pass may also give constant arguments.

#include <fmt/format.h>

#include <algorithm>

#include "shader/obs_syntax.hpp"

namespace stagelight::shader::obs {
namespace {

constexpr std::size_t most_varyings = 16;

int component_count(std::string_view type) {
  return type.back() >= '2' && type.back() <= '4' ? type.back() - '0' : 1;
}

/// Missing channels are 0, and a missing fourth is 1.
std::string widened(const Field& value) {
  constexpr std::array rest{", 0, 0, 1", ", 0, 1", ", 1", ""};
  return fmt::format("float4({}{})", value.name, rest[component_count(value.type) - 1]);
}

class EntryWriter {
 public:
  EntryWriter(const Syntax& syntax, const Origins& origins) : syntax_(syntax), origins_(origins) {}

  int write(const TechniquePass& pass, const std::string& size, ModuleSource& module) {
    bool makes_own_corners = false;
    std::string vertex = calling(pass.vertex, [&](const std::string& semantic) -> std::string {
      makes_own_corners |= semantic == "VERTEXID";
      if (semantic == "VERTEXID") return "uint4(sl_id, 0, 0, 0)";
      if (semantic == "POSITION") return fmt::format("float4(sl_corner * {}, 0, 1)", size);
      return semantic.starts_with("COLOR") ? "float4(1, 1, 1, 1)" : "float4(sl_corner, 0, 0)";
    });
    std::string members;
    for (const Field& output : outputs_of(pass.vertex)) {
      if (output.semantic == "POSITION") {
        // Direct3D's y points up, and Vulkan's down.
        vertex += fmt::format("sl_out.position = {} * float4(1, -1, 1, 1);\n", widened(output));
      } else if (varyings_.insert(output.semantic).second) {
        members += fmt::format("[[vk::location({0})]] float4 {1} : TEXCOORD{0};\n",
                               varyings_.size() - 1, "of_" + output.semantic);
        vertex += fmt::format("sl_out.of_{} = {};\n", output.semantic, widened(output));
      }
    }
    if (varyings_.size() > most_varyings)
      origins_.refuse(pass.vertex.name.at, "too many values pass from the vertex shader");
    const std::string between =
        fmt::format("struct sl_Between {{\n{}float4 position : SV_Position;\n}};\n", members);
    write_reached(pass.vertex, module.vertex);
    module.vertex.write(fmt::format("{}sl_Between sl_main(uint sl_id : SV_VertexID) {{\n"
                                    "float2 sl_corner = float2(sl_id & 1, sl_id >> 1);\n"
                                    "sl_Between sl_out = (sl_Between)0;\n{}return sl_out;\n}}",
                                    between, vertex),
                        pass.vertex.name.at);

    const std::string pixel = calling(pass.pixel, [&](const std::string& semantic) -> std::string {
      if (semantic == "POSITION") return "sl_in.position";
      return varyings_.contains(semantic) ? "sl_in.of_" + semantic : "float4(0, 0, 0, 0)";
    });
    write_reached(pass.pixel, module.fragment);
    module.fragment.write(
        fmt::format("{}float4 sl_main(sl_Between sl_in) : SV_Target {{\n{}return {};\n}}", between,
                    pixel, widened(outputs_of(pass.pixel).front())),
        pass.pixel.name.at);
    return makes_own_corners ? 3 : 4;
  }

 private:
  [[nodiscard]] const Function& function_of(const Call& call) const {
    for (const Declaration& declaration : syntax_.declarations) {
      if (declaration.function && call.name == declaration.function->result.name)
        return *declaration.function;
    }
    origins_.refuse(call.name.at, "there is no function " + call.name.text);
  }

  /// The parts of a variable that have semantics, each named as code would name it.
  [[nodiscard]] std::vector<Field> leaves_of(const Field& value, const std::string& name) const {
    const auto found = syntax_.structs.find(value.type);
    if (found == syntax_.structs.end())
      return value.semantic.empty() ? std::vector<Field>{}
                                    : std::vector{Field{value.type, name, value.semantic}};
    std::vector<Field> leaves;
    for (const Field& member : found->second) {
      if (!member.semantic.empty())
        leaves.push_back({member.type, name + "." + member.name, member.semantic});
    }
    return leaves;
  }

  [[nodiscard]] std::vector<Field> outputs_of(const Call& call) const {
    Field result = function_of(call).result;
    if (result.semantic.empty()) result.semantic = "POSITION";
    std::vector<Field> outputs = leaves_of(result, "sl_result");
    if (outputs.empty())
      origins_.refuse(call.name.at, call.name.text + " returns nothing with a semantic");
    return outputs;
  }

  /// Statements that leave the function's result in `sl_result`. `source` gives four numbers for a
  /// semantic.
  [[nodiscard]] std::string calling(
      const Call& call, const std::function<std::string(const std::string&)>& source) const {
    const Function& function = function_of(call);
    std::string code;
    std::vector<std::string> arguments;
    for (const Field& parameter : function.parameters) {
      const std::size_t index = arguments.size();
      const std::string name = fmt::format("sl_argument_{}", index);
      const std::vector<Field> leaves = leaves_of(parameter, name);
      if (leaves.empty() && index < call.arguments.size()) {
        Listing().write(call.arguments[index], origins_);  // For its checks.
        arguments.push_back(joined(call.arguments[index]));
        continue;
      }
      arguments.push_back(name);
      code += fmt::format("{0} {1} = ({0})0;\n", parameter.type, name);
      for (const Field& leaf : leaves) {
        code += fmt::format("{} = {}.{};\n", leaf.name, source(leaf.semantic),
                            std::string_view("xyzw", component_count(leaf.type)));
      }
    }
    return fmt::format("{}{} sl_result = {}({});\n", code, function.result.type, call.name.text,
                       fmt::join(arguments, ", "));
  }

  /// OBS compiles only the functions that an entry point reaches, so the others may be wrong.
  void write_reached(const Call& call, Listing& listing) const {
    std::multimap<std::string_view, const Declaration*> unreached;
    std::vector<TokenSpan> to_read{{&call.name, 1}};
    for (const Declaration& declaration : syntax_.declarations) {
      if (declaration.function) {
        unreached.emplace(declaration.function->result.name, &declaration);
      } else {
        to_read.emplace_back(declaration.tokens);
      }
    }
    for (std::size_t i = 0; i < to_read.size(); ++i) {
      for (const Token& token : TokenSpan(to_read[i])) {
        while (const auto reached = unreached.extract(token.text))
          to_read.emplace_back(reached.mapped()->tokens);
      }
    }
    for (const Declaration& declaration : syntax_.declarations) {
      if (!declaration.function || !unreached.contains(declaration.function->result.name))
        listing.write(declaration.tokens, origins_);
    }
  }

  const Syntax& syntax_;
  const Origins& origins_;
  std::set<std::string> varyings_;
};

}  // namespace

int write_stages(const Syntax& syntax, const TechniquePass& pass, const std::string& size,
                 const Origins& origins, ModuleSource& module) {
  return EntryWriter(syntax, origins).write(pass, size, module);
}

}  // namespace stagelight::shader::obs
