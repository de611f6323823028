# The warnings and private include path that every target of the project shares.
function(stagelight_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    # Even a static library must link into a plug-in. Its own calls stay direct all the same.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
    target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
  endif()
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
      $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor>)
    if(STAGELIGHT_WERROR)
      target_compile_options(${target} PRIVATE -Werror)
    endif()
  endif()
endfunction()

# A linker script that exports the C API, and the classes and functions that lie directly in the
# namespace stagelight. Everything private lies in a namespace within it.
function(stagelight_write_exports file)
  set(patterns "stagelight_*")
  # Mangled names: each part is its length and then its letters, and classes start with a capital.
  foreach(start IN ITEMS _ZN _ZNK _ZTIN _ZTSN _ZTVN)
    list(APPEND patterns "${start}10stagelight[1-9][A-Z]*" "${start}10stagelight[1-9][0-9][A-Z]*")
  endforeach()
  # A function's name is the last part, so an E follows it, or a B for an ABI tag.
  foreach(length RANGE 1 40)
    string(REPEAT "?" ${length} name)
    list(APPEND patterns "_ZN10stagelight${length}${name}[EB]*")
  endforeach()
  list(JOIN patterns ";\n  " patterns)
  file(CONFIGURE OUTPUT ${file} CONTENT "{\nglobal:\n  ${patterns};\nlocal:\n  *;\n};\n")
endfunction()

# Makes the target stagelight_NAME the public library stagelight::NAME.
function(stagelight_library name)
  set(target stagelight_${name})
  add_library(stagelight::${name} ALIAS ${target})
  stagelight_configure(${target})
  # Before 1.0, each minor version has an ABI of its own.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} WINDOWS_EXPORT_ALL_SYMBOLS ON)
  if(BUILD_SHARED_LIBS AND UNIX AND NOT APPLE)
    set(exports ${PROJECT_BINARY_DIR}/exports.map)
    stagelight_write_exports(${exports})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--no-undefined,--as-needed)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()
