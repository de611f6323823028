// Takes the place of OBS's dialects in a build without them.

#include "effect/text_file.hpp"
#include "shader/translation.hpp"

namespace stagelight::shader {

Translation translate_obs(const SourceFile& file, std::string_view /*technique*/) {
  throw Error(ErrorCode::unsupported, effect::name_of(file.path) +
                                          ": this build of Stagelight leaves out OBS's shader "
                                          "dialects; build it with -DSTAGELIGHT_OBS_SHADERS=ON");
}

}  // namespace stagelight::shader
