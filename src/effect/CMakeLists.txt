target_sources(stagelight_core PRIVATE cache_file.cpp chroma_key.cpp cube_reader.cpp find_screen.cpp geometry.cpp
                                       lookup_table.cpp
                                       registry.cpp screen_axes.cpp steps.cpp text_file.cpp validation.cpp)
