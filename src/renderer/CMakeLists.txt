target_sources(stagelight_core PRIVATE renderer.cpp)
