enable_language(CXX)
foreach(name aclnn aclnn_nn acl_runtime device_model)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support system::cmocka opapi)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
target_include_directories(test_device_model PRIVATE ${PROJECT_SOURCE_DIR}/aclnn)

# Here the examples run under the sanitizers. tests/packaging builds them against the installed tree.
set(examples ${PROJECT_SOURCE_DIR}/examples/aclnn)
foreach(language c cpp)
  add_executable(aclnn_${language}_client ${examples}/client.${language})
  target_include_directories(aclnn_${language}_client PRIVATE ${PROJECT_BINARY_DIR}/cann/include)
  target_link_libraries(aclnn_${language}_client PRIVATE opapi)
  add_test(NAME aclnn_${language}_client COMMAND aclnn_${language}_client)
endforeach()
add_library(example_plugin MODULE ${examples}/plugin.c)
target_link_libraries(example_plugin PRIVATE nnopbase)

# For the compilers' and the linter's sake. tests/faults builds it once for each fault.
add_library(faultless_plugin MODULE ../faults/plugin.c)
target_compile_definitions(faultless_plugin PRIVATE FAULT="none")
target_link_libraries(faultless_plugin PRIVATE nnopbase m)
