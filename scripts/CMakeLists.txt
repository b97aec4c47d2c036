add_executable(opsmith_generate generate.c ../cli/describe.c)
target_include_directories(opsmith_generate PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(opsmith_generate PRIVATE opsmith)
