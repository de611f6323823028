find_package(PkgConfig REQUIRED)
pkg_check_modules(Window REQUIRED IMPORTED_TARGET GLOBAL imgui>=1.86 sdl2>=2.0.20)

target_sources(stagelight PRIVATE
  display.cpp overlay.cpp panel.cpp play.cpp scene_on_disk.cpp speakers.cpp tuner.cpp views.cpp)
target_link_libraries(stagelight PRIVATE PkgConfig::Window)
target_compile_definitions(stagelight PRIVATE STAGELIGHT_WINDOW_VULKAN=$<BOOL:${STAGELIGHT_VULKAN}>)
if(STAGELIGHT_VULKAN)
  find_package(Vulkan REQUIRED)
  target_link_libraries(stagelight PRIVATE Vulkan::Headers)
endif()
