find_package(GTest REQUIRED)
include(GoogleTest)

if(STAGELIGHT_MEDIA)
  add_subdirectory(graphics)
endif()
