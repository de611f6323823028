find_package(nlohmann_json 3.11 REQUIRED)

target_sources(stagelight_media PRIVATE
  encoding.cpp export.cpp join.cpp keyframes.cpp keys.cpp mesh_reader.cpp mixer.cpp outputs.cpp
  parts.cpp pictures.cpp place.cpp
  playbacks.cpp reader.cpp scene_file.cpp scene_text.cpp schedule.cpp schema.cpp screens.cpp
  timeline.cpp transitions.cpp values.cpp)
target_link_libraries(stagelight_media PRIVATE nlohmann_json::nlohmann_json)

# It runs once, and its JSON literals take far longer to compile with optimisation.
set_source_files_properties(schema.cpp TARGET_DIRECTORY stagelight_media PROPERTIES COMPILE_OPTIONS -O0)
