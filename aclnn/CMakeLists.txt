# The tree is put together in cann/ of the build folder, laid out as it is installed.
require_cxx()
enable_language(CXX)
set(tree ${PROJECT_BINARY_DIR}/cann)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header ${headers})
  configure_file(${header} ${tree}/${header} COPYONLY)
  if(header MATCHES "aclnnop/(.*)")
    file(CONFIGURE OUTPUT ${tree}/include/aclnnop/level2/${CMAKE_MATCH_1} CONTENT "#include \"aclnnop/${CMAKE_MATCH_1}\"\n")
  endif()
endforeach()

function(add_acl_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cpp)
  add_library(${name} SHARED ${sources})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${tree}/lib64 CXX_VISIBILITY_PRESET hidden
    INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  target_include_directories(${name} PUBLIC include PRIVATE .)
  # dlsym on libopapi must find the other two. A client's handles, and the pool's threads, outlive dlclose.
  target_link_options(${name} PRIVATE LINKER:--no-as-needed LINKER:-z,nodelete LINKER:--exclude-libs,ALL
    LINKER:-Bsymbolic-functions)
  target_link_libraries(${name} ${ARGN})
endfunction()

add_acl_library(ascendcl runtime PRIVATE m Threads::Threads)
target_compile_definitions(ascendcl PRIVATE VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
  VERSION_MINOR=${PROJECT_VERSION_MINOR} VERSION_PATCH=${PROJECT_VERSION_PATCH})
# With the library linked in, the tree can be copied anywhere by itself.
add_acl_library(nnopbase meta PUBLIC ascendcl PRIVATE opsmith_static)
add_acl_library(opapi direct PUBLIC nnopbase)
target_include_directories(opapi PRIVATE ../include)

install(TARGETS ascendcl nnopbase opapi DESTINATION lib/opsmith/cann/lib64)
install(DIRECTORY ${tree}/include DESTINATION lib/opsmith/cann)
