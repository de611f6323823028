if(NOT STAGELIGHT_VULKAN)
  target_sources(stagelight_core PRIVATE absent.cpp)
  return()
endif()

# Only the headers: the loader is opened at run time.
find_package(Vulkan 1.3 REQUIRED COMPONENTS glslc)
find_package(TBB REQUIRED)

set(embedded_shaders)
foreach(shader IN ITEMS composite.comp resample.comp warp.comp from_texture.comp to_texture.comp
                        mesh.frag mesh.vert)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${shader}.spv.inc)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND Vulkan::glslc --target-env=vulkan1.2 -O -Werror -mfmt=c -I ${PROJECT_SOURCE_DIR}/src
            -MD -MF ${embedded}.d -o ${embedded} ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader}
    DEPFILE ${embedded}.d
    VERBATIM)
  list(APPEND embedded_shaders ${embedded})
endforeach()

add_library(stagelight_vulkan OBJECT
  context.cpp dispatches.cpp engine.cpp lane.cpp memory.cpp pipelines.cpp raster.cpp
  raster_pipeline.cpp raster_textures.cpp staging.cpp
  interop.cpp loader.cpp window.cpp ${embedded_shaders})
stagelight_configure(stagelight_vulkan)
target_include_directories(stagelight_vulkan PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(stagelight_vulkan PRIVATE fmt::fmt glm::glm TBB::tbb Vulkan::Headers)

target_sources(stagelight_core PRIVATE $<TARGET_OBJECTS:stagelight_vulkan>)
target_link_libraries(stagelight_core PRIVATE ${CMAKE_DL_LIBS})
