include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(FATAL_ERROR "OPSMITH_CUDA needs nvcc, from the CUDA toolkit, on the PATH.")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "The GPUs to compile for")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  message(FATAL_ERROR "OPSMITH_CUDA needs CUDA 12.8 or later; ${CMAKE_CUDA_COMPILER} is ${CMAKE_CUDA_COMPILER_VERSION}.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu device/*.cu)
add_library(opsmith_cuda MODULE ${sources} ../core/view.c)
target_include_directories(opsmith_cuda PRIVATE device .. ${PROJECT_SOURCE_DIR}/include)
set_target_properties(opsmith_cuda PROPERTIES CUDA_STANDARD 17
  CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  COMPILE_OPTIONS "" LINK_OPTIONS "LINKER:--exclude-libs,ALL;LINKER:-z,defs")
# The same bits as on the CPU: no contraction, and IEEE roots, quotients and subnormals.
target_compile_options(opsmith_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--prec-sqrt=true;--prec-div=true;--ftz=false;-Xcompiler=-fno-strict-aliasing>")
# A body that calls a function of the host's gets only a warning, and then gives wrong results.
target_compile_options(opsmith_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--diag-error=20011,20013,20014,20015>")

if(SKBUILD)
  # The module looks beside itself, and the command in ../lib. A wheel can hold no link between the two.
  install(TARGETS opsmith_cuda DESTINATION opsmith)
  install(TARGETS opsmith_cuda DESTINATION ${SKBUILD_DATA_DIR}/lib)
else()
  install(TARGETS opsmith_cuda DESTINATION lib)
endif()
