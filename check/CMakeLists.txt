# A wheel cannot ask for system libraries, so its command takes json-c in where there is a static one.
if(SKBUILD)
  set(static_json libjson-c.a)
endif()
require_library(json-c HEADER json-c/json.h LIBRARY ${static_json} json-c DEBIAN libjson-c-dev FEDORA json-c-devel)

file(GLOB sources CONFIGURE_DEPENDS *.c ops/*.c)
add_library(opsmith_check STATIC ${sources})
target_include_directories(opsmith_check PUBLIC ${PROJECT_SOURCE_DIR})
# References read one buffer as many types, and nothing here looks at floating-point exception flags.
target_compile_options(opsmith_check PRIVATE -fno-strict-aliasing -fno-trapping-math)
target_link_libraries(opsmith_check PUBLIC opsmith_static system::json-c m Threads::Threads)
