// Takes the compiler's place in a build without it.

#include "shader/translation.hpp"

namespace stagelight::shader {
namespace {

[[noreturn]] void refuse() {
  throw Error(
      ErrorCode::unsupported,
      "this build of Stagelight leaves out the shader compiler; install glslang (on Debian, "
      "glslang-dev and spirv-tools), and build with -DSTAGELIGHT_VULKAN=ON "
      "-DSTAGELIGHT_SHADERS=ON");
}

}  // namespace

Translation translate_isf(const SourceFile& /*file*/) { refuse(); }
Translation translate_obs(const SourceFile& /*file*/, std::string_view /*technique*/) { refuse(); }
Translation translate(const ShaderDefinition& /*definition*/) { refuse(); }
Program compile(const Translation& /*translation*/, const ShaderOptions& /*options*/) { refuse(); }

}  // namespace stagelight::shader
