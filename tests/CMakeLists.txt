find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(core)

if(STAGELIGHT_MEDIA)
  add_subdirectory(graphics)
  add_subdirectory(media)
endif()
