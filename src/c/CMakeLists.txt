target_sources(stagelight_core PRIVATE api.cpp layers.cpp)
if(STAGELIGHT_VULKAN)
  target_sources(stagelight_vulkan PRIVATE vulkan.cpp)
endif()
