# The CUDA engines compiled as plain C++ against host/platform.h, with a driver to match. No test here needs nvcc.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(src ${PROJECT_SOURCE_DIR}/src)
set(stand_ins ${PROJECT_BINARY_DIR}/cuda_on_host)

# They are many instances of a few templates, which take a minute to optimise under a sanitizer.
set(quickly -O1)
if(OPSMITH_SANITIZE)
  set(quickly -O0)
endif()
file(GLOB engines CONFIGURE_DEPENDS ${src}/cuda/*.cu)
set_source_files_properties(${engines} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++;-fno-strict-aliasing;${quickly}")
add_library(cuda_on_host MODULE ${engines} ${src}/core/view.c)
target_include_directories(cuda_on_host PRIVATE host ${src} ${PROJECT_SOURCE_DIR}/include)
set_target_properties(cuda_on_host PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_ins})

add_library(driver_on_host MODULE host/driver.c)
set_target_properties(driver_on_host PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${stand_ins})

add_executable(test_indexing test_indexing.cpp)
target_include_directories(test_indexing PRIVATE host)
target_link_libraries(test_indexing PRIVATE test_support)
add_test(NAME cuda_indexing COMMAND test_indexing)

add_executable(test_device_calls test_device_calls.c)
target_link_libraries(test_device_calls PRIVATE test_support system::cmocka)
add_test(NAME cuda_calls COMMAND test_device_calls)
set_tests_properties(cuda_calls PROPERTIES ENVIRONMENT OPSMITH_CUDA_LIBRARY=$<TARGET_FILE:cuda_on_host>)

add_test(NAME cuda_masked_writes COMMAND test_masked_writes cuda)
set_tests_properties(cuda_masked_writes PROPERTIES ENVIRONMENT OPSMITH_CUDA_LIBRARY=$<TARGET_FILE:cuda_on_host>)
