cmake_minimum_required(VERSION 3.18)

file(STRINGS include/opsmith/base.h version_line REGEX "define OSM_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(opsmith VERSION ${version} LANGUAGES C DESCRIPTION "Fast, exact tensor operators")

option(OPSMITH_COMMAND "Build the opsmith command, which needs json-c" ON)
option(OPSMITH_TESTS "Build the tests, which need cmocka and Random123" OFF)
option(OPSMITH_WERROR "Treat warnings as errors" OFF)
set(OPSMITH_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Flags.cmake)
include(cmake/Require.cmake)
find_package(Threads REQUIRED)

add_subdirectory(src)
if(OPSMITH_COMMAND)
  add_subdirectory(check)
  add_subdirectory(cli)
endif()
if(OPSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
