target_sources(stagelight_core PRIVATE shader.cpp)

if(NOT STAGELIGHT_SHADERS)
  target_sources(stagelight_core PRIVATE absent.cpp)
  return()
endif()

find_package(glslang CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

target_sources(stagelight_core PRIVATE
  compiler.cpp definition.cpp expression.cpp glsl.cpp isf.cpp preprocessor.cpp tokens.cpp
  translation.cpp zeroing.cpp)
if(STAGELIGHT_OBS_SHADERS)
  target_sources(stagelight_core PRIVATE obs.cpp obs_entry.cpp obs_syntax.cpp)
else()
  target_sources(stagelight_core PRIVATE obs_absent.cpp)
endif()
target_link_libraries(stagelight_core PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
