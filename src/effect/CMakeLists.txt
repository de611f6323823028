target_sources(stagelight_core PRIVATE lookup_table.cpp registry.cpp validation.cpp)
