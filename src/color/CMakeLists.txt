target_sources(stagelight_core PRIVATE color.cpp standards.cpp)
