# Derives from aclnn/signatures.txt, which describes its own format. A file that is fresh keeps its date.
set(signatures_file ${PROJECT_SOURCE_DIR}/aclnn/signatures.txt)
set(signatures_folder ${PROJECT_BINARY_DIR}/signatures)
set(signatures_notice "/* Generated from aclnn/signatures.txt. */\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${signatures_file})

# For each prefix: the C type, the member of osm_acl_given, the osm_acl_type, and the flags.
set(prefix_ "const aclTensor *" pointer TENSOR OSM_ACL_READ)
set(prefix_w "const aclTensor *" pointer TENSOR OSM_ACL_READ|OSM_ACL_WEIGHT)
set(prefix_o "aclTensor *" pointer TENSOR OSM_ACL_WRITTEN)
set(prefix_k "const aclTensor *" pointer TENSOR OSM_ACL_WRITTEN)
set(prefix_v "aclTensor *" pointer TENSOR OSM_ACL_WRITTEN|OSM_ACL_GETS_LENGTH)
set(prefix_io "aclTensor *" pointer TENSOR OSM_ACL_READ|OSM_ACL_WRITTEN)
set(prefix_iw "aclTensor *" pointer TENSOR OSM_ACL_READ|OSM_ACL_WRITTEN|OSM_ACL_WEIGHT)
set(prefix_l "const aclTensorList *" pointer LIST OSM_ACL_READ)
set(prefix_ol "const aclTensorList *" pointer LIST OSM_ACL_WRITTEN)
set(prefix_iol "const aclTensorList *" pointer LIST OSM_ACL_READ|OSM_ACL_WRITTEN)
set(prefix_ba "const aclBoolArray *" pointer BOOL_ARRAY 0)
set(prefix_sl "const aclScalarList *" pointer SCALAR_LIST 0)
set(prefix_s "const aclScalar *" pointer SCALAR 0)
set(prefix_a "const aclIntArray *" pointer ARRAY 0)
set(prefix_z "const char *" pointer STRING 0)
set(prefix_i "int64_t " integer INTEGER 0)
set(prefix_n "int " integer INTEGER 0)
set(prefix_c "int8_t " integer INTEGER 0)
set(prefix_b "bool " integer BOOL 0)
set(prefix_t "aclDataType " integer DTYPE 0)
set(prefix_d "double " real REAL 0)
set(prefix_f "float " real REAL 0)

# Sets `signatures` to the table's rows.
function(read_signatures)
  file(READ ${signatures_file} text)
  string(REGEX REPLACE "(^|\n)#[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "\n[a-z0-9_]+:[^\n]*(\n    [^\n]*)*" rows "${text}")
  set(signatures "${rows}" PARENT_SCOPE)
endfunction()

# Sets header, name, op, steps, max_rank, comment and count, and the parameters in three forms: declared, passed and
# described. A row that is only a header has no name.
macro(parse_signature row_variable)
  string(REGEX MATCH "^\n([a-z0-9_]+):( ([A-Za-z0-9]+)\\(([^)]*)\\)( = ([a-z_]+))?( by ([a-z_]+))?( up to rank [0-9])?)?"
    matched "${${row_variable}}")
  set(header "${CMAKE_MATCH_1}")
  set(name "${CMAKE_MATCH_3}")
  set(parameters "${CMAKE_MATCH_4}")
  set(op "${CMAKE_MATCH_6}")
  set(steps "${CMAKE_MATCH_8}")
  string(REGEX MATCH "[0-9]" max_rank "${CMAKE_MATCH_9}8")
  string(REPLACE "${matched}" "" comment "${${row_variable}}")
  if(comment MATCHES "^[^\n]")
    message(FATAL_ERROR "aclnn/signatures.txt: cannot read${${row_variable}}")
  endif()
  string(REGEX MATCHALL "[^ \n]+" parameters "${parameters}")
  list(LENGTH parameters count)
  set(declared "")
  set(passed "")
  set(described "")
  foreach(parameter ${parameters})
    string(REGEX MATCH "^(([a-z]+):)?([A-Za-z0-9]+)(=([a-z]+))?([?!]?)$" matched "${parameter}")
    set(own "${CMAKE_MATCH_3}")
    set(library_name "${CMAKE_MATCH_5}")
    if(NOT library_name)
      set(library_name ${own})
    endif()
    list(GET prefix_${CMAKE_MATCH_2} 0 c_type)
    list(GET prefix_${CMAKE_MATCH_2} 1 member)
    list(GET prefix_${CMAKE_MATCH_2} 2 type)
    list(GET prefix_${CMAKE_MATCH_2} 3 flags)
    string(REPLACE "?" "|OSM_ACL_OPTIONAL" suffix "${CMAKE_MATCH_6}")
    string(REPLACE "!" "|OSM_ACL_OPTIONAL|OSM_ACL_UNSUPPORTED" suffix "${suffix}")
    string(APPEND declared "\n    ${c_type}${own},")
    set(cast "")
    if(member STREQUAL real)
      set(cast "(double)")
    endif()
    string(APPEND passed "{.${member} = ${cast}${own}}, ")
    string(APPEND described "\n    {\"${own}\", \"${library_name}\", OSM_ACL_TAKES_${type}, ${flags}${suffix}},")
  endforeach()
endmacro()

# After parse_signature, sets `first` and `second` to the prototypes, and `phases` to their definitions.
function(declare_phases)
  set(first "aclnnStatus aclnn${name}GetWorkspaceSize(${declared}\n    uint64_t *workspaceSize, aclOpExecutor **executor)")
  set(second "aclnnStatus aclnn${name}(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream)")
  set(first "${first}" PARENT_SCOPE)
  set(second "${second}" PARENT_SCOPE)
  set(phases "${first} {
    return osm_acl_prepare(&entry_of_${name}, (const osm_acl_given[]){${passed}}, workspaceSize, executor);
}
${second} {
    return osm_acl_launch(&entry_of_${name}, workspace, workspaceSize, executor, stream);
}\n" PARENT_SCOPE)
endfunction()

# signature_table.h, for the entry points and the runner.
function(write_signature_table)
  read_signatures()
  foreach(row IN LISTS signatures)
    parse_signature(row)
    if(name)
      string(APPEND lists "static const osm_acl_parameter parameters_of_${name}[] = {${described}\n};\n")
      string(APPEND rows "    {\"aclnn${name}\", \"aclnn${name}GetWorkspaceSize\", \"${op}\", ${max_rank}, ${count}, parameters_of_${name}},\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${signatures_folder}/signature_table.h @ONLY CONTENT
    "${signatures_notice}${lists}static const osm_acl_signature osm_acl_signatures[] = {\n${rows}};\n")
endfunction()

# The headers under `include_folder`, entry_points.c, and implementations.h, which declares the steps. Without
# `with_nn`, sets `left_out` to the entry points that need it.
function(write_entry_points include_folder with_nn)
  read_signatures()
  set(index -1)
  set(headers "")
  # What no row can express.
  set(text_of_trans_matmul_weight "/* The bytes that a weight of that shape needs in NZ form. Here they are those of the dense one. */
aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *shape, aclDataType dtype, uint64_t *bytes);\n\n")
  foreach(row IN LISTS signatures)
    parse_signature(row)
    list(APPEND headers ${header})
    if(NOT name)
      continue()
    endif()
    math(EXPR index "${index} + 1")
    if(steps MATCHES "^nn_" AND NOT with_nn)
      list(APPEND absent ${name})
      continue()
    elseif(NOT steps)
      set(steps direct)
    endif()
    declare_phases()
    if(comment)
      string(STRIP "${comment}" comment)
      string(REPLACE "\n    " "\n * " comment "/* ${comment} */\n")
    endif()
    string(APPEND text_of_${header} "${comment}${first};\n${second};\n\n")
    list(APPEND all_steps ${steps})
    string(APPEND definitions "
#include \"aclnnop/aclnn_${header}.h\"
static const osm_acl_entry entry_of_${name} = {&osm_acl_signatures[${index}], osm_acl_${steps}, take_steps};
${phases}")
  endforeach()

  list(REMOVE_DUPLICATES headers)
  foreach(header ${headers})
    string(TOUPPER OPSMITH_ACLNN_${header}_H guard)
    file(CONFIGURE OUTPUT ${include_folder}/aclnnop/aclnn_${header}.h @ONLY CONTENT "${signatures_notice}#ifndef ${guard}
#define ${guard}\n\n#include \"aclnn/aclnn_base.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif
#pragma GCC visibility push(default)\n\n${text_of_${header}}#pragma GCC visibility pop\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n")
    file(CONFIGURE OUTPUT ${include_folder}/aclnnop/level2/aclnn_${header}.h CONTENT "#include \"aclnnop/aclnn_${header}.h\"\n")
  endforeach()
  list(REMOVE_DUPLICATES all_steps)
  list(JOIN all_steps ", osm_acl_" all_steps)
  file(CONFIGURE OUTPUT ${signatures_folder}/implementations.h @ONLY CONTENT
    "${signatures_notice}osm_acl_steps osm_acl_${all_steps};\n")
  file(CONFIGURE OUTPUT ${signatures_folder}/entry_points.c @ONLY CONTENT
    "${signatures_notice}#include \"steps/steps.h\"\n#include \"signature_table.h\"\n${definitions}")
  set(left_out ${absent} PARENT_SCOPE)
endfunction()

write_signature_table()
