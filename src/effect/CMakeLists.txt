target_sources(stagelight_core PRIVATE lookup_table.cpp registry.cpp validation.cpp)
target_sources(stagelight_core PRIVATE cube_reader.cpp text_file.cpp)
