# Copy this folder to start a project. It takes Stagelight from an installed package:
#   cmake -B build -DCMAKE_PREFIX_PATH=/opt/stagelight
# or builds it from git:
#   cmake -B build -DSTAGELIGHT_GIT=URL
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(STAGELIGHT_GIT "" CACHE STRING "The URL of Stagelight's repository")
  set(STAGELIGHT_GIT_TAG HEAD CACHE STRING "The tag or commit to build")
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()

  if(STAGELIGHT_GIT)
    include(FetchContent)
    set(STAGELIGHT_MEDIA OFF)  # Frames from memory need no FFmpeg.
    FetchContent_Declare(stagelight GIT_REPOSITORY ${STAGELIGHT_GIT} GIT_TAG ${STAGELIGHT_GIT_TAG})
    FetchContent_MakeAvailable(stagelight)
  else()
    find_package(stagelight 0.1 REQUIRED)
  endif()
endif()

add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE stagelight::core)
