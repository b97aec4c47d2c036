# A wheel cannot ask for system libraries, so its command takes them in where there are static ones.
if(SKBUILD)
  set(static_json libjson-c.a)
  set(static_ffi libffi_pic.a)
endif()
require_library(json-c HEADER json-c/json.h LIBRARY ${static_json} json-c DEBIAN libjson-c-dev FEDORA json-c-devel)

require_library(libffi HEADER ffi.h LIBRARY ${static_ffi} ffi DEBIAN libffi-dev FEDORA libffi-devel)

# The HTML report's page, as the bytes of a C initialiser.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT generated/report_page.inc CONTENT "${page}\n")
set_source_files_properties(report/html.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(opsmith_check STATIC ${sources})
target_include_directories(opsmith_check PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/aclnn/include)
# References read one buffer as many types, and nothing here looks at floating-point exception flags.
target_compile_options(opsmith_check PRIVATE -fno-strict-aliasing -fno-trapping-math)
# In Python a shortage of memory is an exception, which passes through these frames.
target_compile_options(opsmith_check PRIVATE -fexceptions)
target_link_libraries(opsmith_check PUBLIC opsmith_static system::json-c system::libffi ${CMAKE_DL_LIBS} m Threads::Threads)
