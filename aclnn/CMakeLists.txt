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
include(${PROJECT_SOURCE_DIR}/cmake/Bridge.cmake)
write_bridged_entry_points("${left_out}")
if(nn AND TARGET opsmith_command)
  target_compile_definitions(opsmith_command PRIVATE CLI_TREE_HAS_NN)
endif()
if(left_out AND OPSMITH_ACLNN_NN)
  list(JOIN left_out ", " left_out)
  message(WARNING "Without OpenBLAS and SLEEF (Debian: libopenblas-openmp-dev libsleef-dev; Fedora: openblas-devel "
    "sleef-devel), libopapi leaves out: ${left_out}")
endif()

function(add_acl_library name folders)
  if(folders)
    list(TRANSFORM folders APPEND /*.c*)
    file(GLOB sources CONFIGURE_DEPENDS ${folders})
  endif()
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
# torch_npu is bound to these as it loads. Most are of the older interface, for graph operators.
set(absent aclmdlInitDump aclmdlSetDump aclmdlFinalizeDump aclrtBinaryGetFunction aclrtBinaryLoadFromData
  aclrtGetFunctionAddr aclrtDeviceGetBareTgid aclrtMemExportToShareableHandle aclrtMemImportFromShareableHandle
  aclrtMemSetPidToShareableHandle aclrtProcessReport rtDevBinaryRegister rtFunctionRegister rtGetC2cCtrlAddr
  rtKernelLaunch MsprofRegisterCallback MsprofReportAdditionalInfo MsprofReportApi MsprofReportCompactInfo
  aclopDestroyAttr aclopSetAttrBool aclopSetAttrDataType aclopSetAttrFloat aclopSetAttrInt aclopSetAttrString
  aclopSetAttrListBool aclopSetAttrListFloat aclopSetAttrListInt aclopSetAttrListListInt aclDestroyDataBuffer
  aclDestroyTensorDesc aclGetTensorDescDimV2 aclGetTensorDescFormat aclGetTensorDescType aclSetTensorDescName
  aclSetTensorFormat aclSetTensorPlaceMent aclSetTensorShape)
set(absent_with_null aclopCreateAttr aclCreateDataBuffer aclCreateTensorDesc aclGetTensorDescNumDims MsprofGetHashId
  MsprofSysCycleTime)
write_refusals("${absent}" "${absent_with_null}")
target_sources(ascendcl PRIVATE ${signatures_folder}/refusals.c)
add_acl_library(nnopbase meta PUBLIC ascendcl)
add_acl_library(opapi "steps;direct;${nn}" PUBLIC nnopbase PRIVATE opsmith_static)
target_sources(opapi PRIVATE ${signatures_folder}/entry_points.c)
if(nn)
  target_include_directories(opapi SYSTEM PRIVATE ${OPENBLAS_HEADERS} ${SLEEF_HEADERS})
  target_link_libraries(opapi PRIVATE ${OPENBLAS_LIBRARY} ${SLEEF_LIBRARY} $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
endif()
# torch_npu looks in every libopapi_*.so before libopapi.so.
add_acl_library(opapi_torch torch PRIVATE nnopbase ${CMAKE_DL_LIBS})
target_sources(opapi_torch PRIVATE ${signatures_folder}/bridged.c)
add_acl_library(ge_runner greeting PRIVATE ascendcl)

# Clients link to these. dlsym on them finds libascendcl's calls, and they have none of their own.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
set(empty acl_op_compiler acl_tdt_channel graph hccl)
foreach(name ${empty})
  add_acl_library(${name} "" PRIVATE ascendcl)
  target_sources(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
endforeach()
add_dependencies(opapi opapi_torch ge_runner ${empty})

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/torch torch/python/*.py)
foreach(script ${scripts})
  configure_file(torch/${script} ${tree}/${script} COPYONLY)
endforeach()
configure_file(torch/operators.txt ${tree}/python/opsmith_bridge/operators.txt COPYONLY)
# torch_npu wants these folders. A wheel cannot hold an empty one.
foreach(folder compiler opp runtime)
  file(CONFIGURE OUTPUT ${tree}/${folder}/README CONTENT "torch_npu looks for this folder.\n")
endforeach()

set(destination lib/opsmith/cann)
if(SKBUILD)
  set(destination ${SKBUILD_DATA_DIR}/${destination})
endif()
install(TARGETS ascendcl nnopbase opapi opapi_torch ge_runner ${empty} DESTINATION ${destination}/lib64)
install(DIRECTORY ${tree}/include ${tree}/python ${tree}/compiler ${tree}/opp ${tree}/runtime
  DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
