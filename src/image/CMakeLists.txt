target_sources(stagelight_core PRIVATE frame.cpp layout.cpp pool.cpp sampling.cpp)
