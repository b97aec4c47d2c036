require_cxx()
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Python 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_Development.Module_FOUND)
  fail_for_lack_of("Python's headers" python3-dev python3-devel)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
  native/arrays.cpp native/module.cpp native/operator.cpp native/recycling.cpp)
target_link_libraries(_native PRIVATE opsmith_static Python::NumPy)
# Another copy of the library may be in the process, and must not be confused with this one.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native DESTINATION opsmith)
  install(TARGETS opsmith_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
