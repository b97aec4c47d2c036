require_cxx()
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Python 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_Development.Module_FOUND)
  fail_for_lack_of("Python's headers" python3-dev python3-devel)
endif()
if(NOT Python_NumPy_FOUND)
  message(FATAL_ERROR "The Python module needs NumPy: ${Python_EXECUTABLE} -m pip install numpy")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/module.cpp native/base/*.cpp native/call/*.cpp native/filter/*.cpp
  native/accelerate/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_native PRIVATE native)
target_link_libraries(_native PRIVATE opsmith_static Python::NumPy ${CMAKE_DL_LIBS})
# Another copy of the library may be in the process, and must not be confused with this one.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
# threadpoolctl tells libraries of one file name apart by a symbol.
target_link_options(_native PRIVATE LINKER:--defsym,opsmith_native=PyInit__native)

# The checker is a module of its own, so that only opsmith.testing loads it.
if(TARGET opsmith_check)
  file(GLOB sources CONFIGURE_DEPENDS native/checker/*.cpp)
  nanobind_add_module(_checker NB_SUPPRESS_WARNINGS native/base/ndarray.cpp native/base/cache.cpp ${sources})
  target_include_directories(_checker PRIVATE native)
  target_compile_definitions(_checker PRIVATE _Alignas=alignas) # all that check/'s headers need to be C++
  target_link_libraries(_checker PRIVATE opsmith_check Python::NumPy)
  target_link_options(_checker PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS _native _checker DESTINATION opsmith)
  install(TARGETS opsmith_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
