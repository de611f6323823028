target_sources(stagelight_core PRIVATE absent.cpp)
