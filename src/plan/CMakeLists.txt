target_sources(stagelight_core PRIVATE
  affine.cpp builder.cpp draws.cpp filter.cpp graph.cpp layer_effects.cpp layer_meshes.cpp
  layer_planner.cpp layer_shaders.cpp placement.cpp planner.cpp raster.cpp shader_values.cpp)
