find_package(PkgConfig REQUIRED)
set(STAGELIGHT_FFMPEG_MODULES libavformat libavcodec libavdevice libavfilter libavutil libswresample libswscale
  CACHE INTERNAL "For the installed package too")
pkg_check_modules(STAGELIGHT_FFMPEG REQUIRED IMPORTED_TARGET GLOBAL libavformat>=59.27 ${STAGELIGHT_FFMPEG_MODULES})
pkg_check_modules(LittleCMS REQUIRED IMPORTED_TARGET GLOBAL lcms2)

add_library(stagelight_media
  av.cpp decoder.cpp demuxer.cpp encoders.cpp extent.cpp filter.cpp frame_tags.cpp frames.cpp
  icc_profile.cpp network.cpp output_format.cpp pixel_formats.cpp playback.cpp probe.cpp
  resampler.cpp series.cpp sink.cpp sound_reader.cpp staging.cpp time.cpp writer.cpp)
target_sources(stagelight_media PRIVATE coded_video.cpp fingerprint.cpp)
stagelight_library(media)
target_link_libraries(stagelight_media
  PUBLIC stagelight::core
  PRIVATE stagelight_graphics PkgConfig::STAGELIGHT_FFMPEG PkgConfig::LittleCMS fmt::fmt Threads::Threads)

if(NOT STAGELIGHT_VULKAN)
  target_sources(stagelight_media PRIVATE hardware_absent.cpp)
  return()
endif()

# Only the headers: CUDA and Vulkan are opened at run time.
find_package(Vulkan 1.3 REQUIRED)
pkg_check_modules(NvCodec REQUIRED ffnvcodec)
target_sources(stagelight_media PRIVATE hardware.cpp nvdec.cpp vulkan_video.cpp)
target_include_directories(stagelight_media SYSTEM PRIVATE ${NvCodec_INCLUDE_DIRS} ${Vulkan_INCLUDE_DIRS})
target_link_libraries(stagelight_media PRIVATE ${CMAKE_DL_LIBS})
