target_sources(stagelight_core PRIVATE api.cpp layers.cpp)
