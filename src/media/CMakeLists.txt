find_package(PkgConfig REQUIRED)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET GLOBAL
  libavformat>=59.27 libavcodec libavfilter libavutil libswresample libswscale)
pkg_check_modules(LittleCMS REQUIRED IMPORTED_TARGET GLOBAL lcms2)

add_library(stagelight_media STATIC
  av.cpp decoder.cpp demuxer.cpp encoders.cpp extent.cpp filter.cpp frame_tags.cpp frames.cpp
  icc_profile.cpp output_format.cpp pixel_formats.cpp playback.cpp probe.cpp series.cpp sink.cpp
  sound_reader.cpp staging.cpp time.cpp writer.cpp)
add_library(stagelight::media ALIAS stagelight_media)
stagelight_configure(stagelight_media)
target_link_libraries(stagelight_media
  PUBLIC stagelight::core
  PRIVATE stagelight_graphics PkgConfig::FFmpeg PkgConfig::LittleCMS fmt::fmt Threads::Threads)
