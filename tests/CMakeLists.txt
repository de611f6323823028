find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(core)
add_subdirectory(embedding)
add_subdirectory(fuzz)

if(STAGELIGHT_MEDIA)
  add_subdirectory(graphics)
  add_subdirectory(media)
  add_subdirectory(live)
endif()
