add_library(stagelight_core STATIC)
add_library(stagelight::core ALIAS stagelight_core)
stagelight_configure(stagelight_core)
target_compile_features(stagelight_core PUBLIC cxx_std_20)
target_include_directories(stagelight_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(stagelight_core PRIVATE fmt::fmt glm::glm Threads::Threads)

add_subdirectory(color)
add_subdirectory(image)
add_subdirectory(effect)

if(STAGELIGHT_MEDIA)
  add_subdirectory(graphics)
endif()
