target_sources(stagelight_media PRIVATE
  address.cpp commands.cpp connection.cpp input.cpp outlet.cpp show.cpp show_clock.cpp
  sound_ring.cpp stamp_clock.cpp)
