# Linked to the core library alone, so that it runs on machines without FFmpeg.
add_executable(embedding_tests c_api_test.cpp)
stagelight_configure(embedding_tests)
target_compile_options(embedding_tests PRIVATE -O0)
target_link_libraries(embedding_tests PRIVATE stagelight::core GTest::gmock_main)
add_test(NAME embedding COMMAND embedding_tests)

add_test(NAME example.embed COMMAND embed)
add_test(NAME example.c COMMAND embed_c)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
if(STAGELIGHT_INSTALL AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME install COMMAND ${here}/install_test.sh --build ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")
endif()

if(TARGET gststagelight)
  add_test(NAME gstreamer.cpu COMMAND ${here}/gstreamer_test.sh $<TARGET_FILE_DIR:gststagelight> cpu)
  if(STAGELIGHT_VULKAN)
    add_test(NAME gstreamer.vulkan COMMAND ${here}/gstreamer_test.sh $<TARGET_FILE_DIR:gststagelight> vulkan)
  endif()
endif()
