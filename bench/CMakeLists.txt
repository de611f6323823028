find_package(benchmark REQUIRED)
find_library(YUV_LIBRARY yuv REQUIRED)

# Linked to the core library alone, so that it runs on machines without FFmpeg.
add_executable(stagelight_bench main.cpp workloads.cpp)
stagelight_configure(stagelight_bench)
target_compile_definitions(stagelight_bench PRIVATE STAGELIGHT_HAS_SHADERS=$<BOOL:${STAGELIGHT_SHADERS}>)
target_link_libraries(stagelight_bench PRIVATE stagelight::core benchmark::benchmark ${YUV_LIBRARY})
