# A wheel cannot ask for system libraries, so its command takes them in where there are static ones.
if(SKBUILD)
  set(static_json libjson-c.a)
  set(static_ffi libffi_pic.a)
endif()
require_library(json-c HEADER json-c/json.h LIBRARY ${static_json} json-c DEBIAN libjson-c-dev FEDORA json-c-devel)

require_library(libffi HEADER ffi.h LIBRARY ${static_ffi} ffi DEBIAN libffi-dev FEDORA libffi-devel)

# Writes a file as the bytes of a C initialiser.
function(embed path name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${name} CONTENT "${bytes}\n")
endfunction()

file(GLOB_RECURSE host_files CONFIGURE_DEPENDS _host/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html ${host_files})
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${CMAKE_CURRENT_BINARY_DIR}/host.zip --format=zip ${host_files}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
embed(report/page.html report_page.inc)
embed(${CMAKE_CURRENT_BINARY_DIR}/host.zip python_host.inc)
set_source_files_properties(report/html.c python/host.c PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_source_files_properties(python/host.c PROPERTIES COMPILE_DEFINITIONS CHK_IS_IN_WHEEL=$<BOOL:${SKBUILD}>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(opsmith_check STATIC ${sources})
target_include_directories(opsmith_check PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/aclnn/include
  ${signatures_folder})
# References read one buffer as many types, and nothing here looks at floating-point exception flags.
target_compile_options(opsmith_check PRIVATE -fno-strict-aliasing -fno-trapping-math)
# In Python a shortage of memory is an exception, which passes through these frames.
target_compile_options(opsmith_check PRIVATE -fexceptions)
target_link_libraries(opsmith_check PUBLIC opsmith_static system::json-c system::libffi ${CMAKE_DL_LIBS} m Threads::Threads)
