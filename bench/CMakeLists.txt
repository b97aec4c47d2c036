enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
require_library(Highway HEADER hwy/highway.h LIBRARY hwy DEBIAN libhwy-dev FEDORA highway-devel)

add_library(bench_native MODULE highway.cpp native.c)
set_target_properties(bench_native PROPERTIES C_VISIBILITY_PRESET default)
target_include_directories(bench_native PRIVATE .)
target_link_libraries(bench_native PRIVATE opsmith_static system::Highway Threads::Threads)
