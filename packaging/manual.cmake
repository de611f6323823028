# Writes stagelight.1.gz from the command's own --help, so that the two cannot differ.
#   cmake -DPROGRAM=... -DVERSION=... -P manual.cmake
cmake_minimum_required(VERSION 3.25)

function(help_as_roff result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n   +" "  " text "${text}")  # A description below a long option.
  string(REGEX REPLACE "\nUsage: [^ ]*stagelight([^\n]*)" "\n.PP\n.B stagelight\\1" text "${text}")
  string(REGEX REPLACE "\n\n+([A-Z][^\n]*):\n" "\n.SS \\1\n" text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +([^\n]*)" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&\\3" text "${text}")
  string(REGEX REPLACE "\n  ([^\n]*)" "\n.PP\n\\1" text "${text}")  # An example.
  string(REGEX REPLACE "\n\n+" "\n" text "${text}")
  string(STRIP "${text}" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_as_roff(overview)
string(REGEX MATCHALL "\\\\fB[a-z]+\\\\fR" names "${overview}")
set(commands)
foreach(name IN LISTS names)
  string(REGEX REPLACE "\\\\f[BR]" "" name ${name})
  help_as_roff(page ${name})
  string(TOUPPER ${name} heading)
  string(APPEND commands "\n.SH ${heading}\n${page}")
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/stagelight.1.in stagelight.1 @ONLY)
file(ARCHIVE_CREATE OUTPUT stagelight.1.gz PATHS stagelight.1 FORMAT raw COMPRESSION GZip)
