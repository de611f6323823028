target_sources(stagelight_core PRIVATE affine.cpp builder.cpp draws.cpp filter.cpp graph.cpp
                                       layer_effects.cpp layer_planner.cpp placement.cpp planner.cpp)
