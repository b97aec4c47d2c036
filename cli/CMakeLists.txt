file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(opsmith_command ${sources})
set_target_properties(opsmith_command PROPERTIES OUTPUT_NAME opsmith RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(opsmith_command PRIVATE opsmith_check)
