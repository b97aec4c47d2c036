# The tree is put together in cann/ of the build folder, laid out as it is installed.
require_cxx()
enable_language(CXX)
set(tree ${PROJECT_BINARY_DIR}/cann)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header ${headers})
  configure_file(${header} ${tree}/${header} COPYONLY)
endforeach()

option(OPSMITH_ACLNN_NN "Include the entry points that need OpenBLAS and SLEEF, if those are found" ON)
find_library(OPENBLAS_LIBRARY openblas)
find_path(OPENBLAS_HEADERS cblas.h PATH_SUFFIXES openblas)
find_library(SLEEF_LIBRARY sleef)
find_path(SLEEF_HEADERS sleef.h)
find_package(OpenMP QUIET COMPONENTS C)
if(OPSMITH_ACLNN_NN AND OPENBLAS_LIBRARY AND OPENBLAS_HEADERS AND SLEEF_LIBRARY AND SLEEF_HEADERS)
  set(nn nn)
endif()
write_entry_points(${tree}/include "${nn}")
if(left_out)
  list(JOIN left_out ", " left_out)
  message(WARNING "Without OpenBLAS and SLEEF (Debian: libopenblas-openmp-dev libsleef-dev; Fedora: openblas-devel "
    "sleef-devel), libopapi leaves out: ${left_out}")
endif()

function(add_acl_library name folders)
  list(TRANSFORM folders APPEND /*.c*)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  add_library(${name} SHARED ${sources})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${tree}/lib64 CXX_VISIBILITY_PRESET hidden
    INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  target_include_directories(${name} PUBLIC include ${tree}/include PRIVATE . ../include ${signatures_folder})
  # dlsym on libopapi must find the other two. A client's handles, and the pool's threads, outlive dlclose.
  target_link_options(${name} PRIVATE LINKER:--no-as-needed LINKER:-z,nodelete LINKER:--exclude-libs,ALL
    LINKER:-Bsymbolic-functions)
  target_link_libraries(${name} ${ARGN})
endfunction()

add_acl_library(ascendcl runtime PRIVATE m Threads::Threads)
target_compile_definitions(ascendcl PRIVATE VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  VERSION_MINOR=${PROJECT_VERSION_MINOR} VERSION_PATCH=${PROJECT_VERSION_PATCH})
add_acl_library(nnopbase meta PUBLIC ascendcl)
add_acl_library(opapi "steps;direct;${nn}" PUBLIC nnopbase PRIVATE opsmith_static)
target_sources(opapi PRIVATE ${signatures_folder}/entry_points.c)
if(nn)
  target_include_directories(opapi SYSTEM PRIVATE ${OPENBLAS_HEADERS} ${SLEEF_HEADERS})
  target_link_libraries(opapi PRIVATE ${OPENBLAS_LIBRARY} ${SLEEF_LIBRARY} $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
endif()
# Clients link to it, and call nothing in it.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_library(acl_op_compiler SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(acl_op_compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${tree}/lib64)
add_dependencies(opapi acl_op_compiler)

install(TARGETS ascendcl nnopbase opapi acl_op_compiler DESTINATION lib/opsmith/cann/lib64)
install(DIRECTORY ${tree}/include DESTINATION lib/opsmith/cann)
