# Kernel tests for instruction sets that this CPU may lack. Nothing here is ever timed.
set_directory_properties(PROPERTIES LABELS emulated)
if(CMAKE_CROSSCOMPILING)
  # The built-in suite too, without the parts of the checker that need the target's json-c or libffi.
  file(GLOB_RECURSE checker ${PROJECT_SOURCE_DIR}/check/*.c)
  list(FILTER checker EXCLUDE REGEX "/(case_file|fields|parse_[a-z]+|report/[a-z]+|targets|worker|aclnn[a-z_]*)\\.c$")
  list(FILTER checker EXCLUDE REGEX "/(python(/[a-z]+)?|outside[a-z_]*|explore/[a-z_]+)\\.c$")
  add_executable(test_suite suite.c no_outside.c ${checker})
  target_include_directories(test_suite PRIVATE ${PROJECT_SOURCE_DIR} ${signatures_folder})
  target_compile_options(test_suite PRIVATE -O1 -fno-strict-aliasing)
  target_link_libraries(test_suite PRIVATE test_support)
  add_test(NAME neon_kernels COMMAND test_kernels neon)
  add_test(NAME neon_suite COMMAND test_suite neon)
  return()
endif()

require_library(SIMDe HEADER simde/x86/avx512.h DEBIAN libsimde-dev FEDORA simde-devel)
find_program(QEMU_X86 qemu-x86_64 REQUIRED)

# These objects come before the library's, so the linker takes their AVX-512 kernels.
file(GLOB avx512 ${PROJECT_SOURCE_DIR}/src/kernels/avx512*/*.c)
add_library(simde_kernels OBJECT ${avx512})
target_include_directories(simde_kernels BEFORE PRIVATE simde)
target_compile_options(simde_kernels PRIVATE -O1 -w -Wno-psabi -mavx2 -mfma -mf16c -mbmi2)
target_link_libraries(simde_kernels PRIVATE test_support system::SIMDe)
add_executable(test_kernels_simde ../c/test_kernels.c $<TARGET_OBJECTS:simde_kernels>)
target_compile_definitions(test_kernels_simde PRIVATE THROUGH_SIMDE)
target_link_libraries(test_kernels_simde PRIVATE test_support)

add_executable(test_suite suite.c)
target_link_libraries(test_suite PRIVATE opsmith_check test_support)

add_test(NAME avx512_through_simde COMMAND test_kernels_simde avx2)
set_tests_properties(avx512_through_simde PROPERTIES ENVIRONMENT OPSMITH_ISA=avx2
  PASS_REGULAR_EXPRESSION "avx512, through SIMDe: [0-9]+ checks passed")
add_test(NAME old_x86_kernels COMMAND ${QEMU_X86} -cpu Nehalem $<TARGET_FILE:test_kernels> scalar)
add_test(NAME old_x86_suite COMMAND ${QEMU_X86} -cpu Nehalem $<TARGET_FILE:test_suite> scalar)
add_test(NAME old_x86_data COMMAND ${QEMU_X86} -cpu Nehalem $<TARGET_FILE:test_generator>)
