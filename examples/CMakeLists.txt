add_subdirectory(embed)
stagelight_configure(embed)

add_executable(embed_c c/main.c)
stagelight_configure(embed_c)
set_target_properties(embed_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(embed_c PRIVATE stagelight::core)

if(STAGELIGHT_SHADERS)
  add_executable(own_effect own_effect/main.cpp)
  stagelight_configure(own_effect)
  target_link_libraries(own_effect PRIVATE stagelight::core)
endif()
