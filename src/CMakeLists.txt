file(GLOB sources CONFIGURE_DEPENDS core/*.c engine/*.c ops/*/*.c predicate/*.c table/*.c kernels/*.c kernels/bodies/*.c kernels/scalar/*.c)

# Outside the kernels, loops run over a few axes, and vectorising them only slows small calls down.
file(GLOB bookkeeping CONFIGURE_DEPENDS core/*.c engine/*.c ops/*/*.c)
set_source_files_properties(${bookkeeping} PROPERTIES COMPILE_OPTIONS
  "-fno-tree-vectorize;$<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns;-fno-peel-loops>")

# Only these files are compiled for more than the baseline, and they run only after the CPU has been checked.
function(add_isa folder)
  file(GLOB kernels CONFIGURE_DEPENDS kernels/${folder}/*.c)
  if(OPSMITH_BRIEF AND kernels MATCHES "/portable\\.c")
    # The table then keeps the scalar kernels, which are the same C.
    set(install "void osm_install_portable_${folder}(void *table)")
    file(CONFIGURE OUTPUT no_portable_${folder}.c CONTENT "${install};\n${install} { (void)table; }\n")
    list(TRANSFORM kernels REPLACE ".*/portable\\.c$" ${CMAKE_CURRENT_BINARY_DIR}/no_portable_${folder}.c)
  endif()
  set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "${ARGN}")
  set(sources ${sources} ${kernels} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  add_isa(avx2 ${avx2})
  add_isa(avx512 ${avx512})
  add_isa(avx512vbmi2 ${avx512} -mavx512vbmi2)
else()
  add_isa(neon)
endif()

# These have hundreds of loops. Giving each a second vector loop and an unrolled one for its last few elements
# would double the time that gcc takes.
file(GLOB portable CONFIGURE_DEPENDS kernels/*/portable.c)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_property(SOURCE ${portable} APPEND PROPERTY COMPILE_OPTIONS
    -fno-peel-loops --param=vect-epilogues-nomask=0 --param=max-completely-peel-times=4)
endif()

add_library(opsmith_objects OBJECT ${sources})
target_include_directories(opsmith_objects PRIVATE . ../include)
target_compile_options(opsmith_objects PRIVATE -fno-semantic-interposition)
# Loops with a choice in them vectorise only if both sides may be computed. Exception flags are no part of a result.
target_compile_options(opsmith_objects PRIVATE -fno-trapping-math)

add_library(opsmith SHARED $<TARGET_OBJECTS:opsmith_objects>)
add_library(opsmith_static STATIC $<TARGET_OBJECTS:opsmith_objects>)
foreach(library opsmith opsmith_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME opsmith
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(opsmith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(opsmith_static PROPERTIES EXPORT_NAME static)
# The CUDA back end, once loaded, points into this library.
target_link_options(opsmith PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
