function(fail_for_lack_of what debian fedora)
  message(FATAL_ERROR "Opsmith needs ${what}. Install it with one of:\n"
                      "  sudo apt-get install ${debian}\n"
                      "  sudo dnf install ${fedora}\n")
endfunction()

# Defines the target system::<name> for a system library, or stops with the line that installs it.
function(require_library name)
  cmake_parse_arguments(arg "" "HEADER;DEBIAN;FEDORA" "LIBRARY" ${ARGN})
  find_path(${name}_INCLUDE_DIR ${arg_HEADER})
  if(arg_LIBRARY)
    find_library(${name}_LIBRARY NAMES ${arg_LIBRARY})
  endif()
  if(NOT ${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT ${name}_LIBRARY))
    fail_for_lack_of(${name} ${arg_DEBIAN} ${arg_FEDORA})
  endif()
  add_library(system::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(system::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(system::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

# enable_language(CXX) may follow.
function(require_cxx)
  include(CheckLanguage)
  check_language(CXX)
  if(NOT CMAKE_CXX_COMPILER)
    fail_for_lack_of("a C++ compiler" g++ gcc-c++)
  endif()
endfunction()
