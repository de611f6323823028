add_executable(graphics_test shape_test.cpp subtitles_test.cpp text_test.cpp)
stagelight_configure(graphics_test)
target_link_libraries(graphics_test PRIVATE stagelight_graphics GTest::gmock GTest::gtest_main)
gtest_discover_tests(graphics_test)
