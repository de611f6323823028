find_package(PkgConfig REQUIRED)
pkg_check_modules(GStreamer IMPORTED_TARGET gstreamer-video-1.0>=1.18)
if(NOT GStreamer_FOUND)
  message(STATUS "Leaving out the GStreamer element")
  return()
endif()

add_library(gststagelight MODULE element.cpp filter.cpp video_info.cpp)
stagelight_configure(gststagelight)
target_link_libraries(gststagelight PRIVATE stagelight::media PkgConfig::GStreamer)
target_link_options(gststagelight PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--as-needed>)
set_target_properties(gststagelight PROPERTIES CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
