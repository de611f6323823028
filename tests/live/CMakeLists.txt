# Shell scripts, which drive the command against real counterparts.
function(add_live_test name script)
  add_test(NAME live.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(live.${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:stagelight>)
endfunction()

foreach(case IN ITEMS control example crash outputs camera screen microphone)
  add_live_test(${case} show_test.sh ${case})
endforeach()
foreach(protocol IN ITEMS srt rtmp rtsp udp http)
  add_live_test(${protocol} stream_test.sh ${protocol})
endforeach()

if(STAGELIGHT_WINDOW)
  add_live_test(keys.cpu window_test.sh keys cpu)
  add_live_test(sound window_test.sh sound)
  if(STAGELIGHT_VULKAN)
    add_live_test(keys.vulkan window_test.sh keys vulkan)
    # Without a GPU, auto shows through memory and has a software driver draw the relief.
    add_live_test(relief.auto window_test.sh relief auto)
    add_live_test(relief.vulkan window_test.sh relief vulkan)
  endif()
  if(STAGELIGHT_SHADERS)
    add_live_test(shader window_test.sh shader)
  endif()
endif()
