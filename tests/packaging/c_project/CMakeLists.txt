cmake_minimum_required(VERSION 3.18)
project(client C CXX)

find_package(opsmith 0.1 REQUIRED)
add_executable(shared_client ${EXAMPLE})
target_link_libraries(shared_client PRIVATE opsmith::opsmith)
add_executable(static_client ${EXAMPLE})
target_link_libraries(static_client PRIVATE opsmith::static)

configure_file(${EXAMPLE} example.cpp COPYONLY)
add_executable(cpp_client example.cpp)
target_compile_options(cpp_client PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(cpp_client PRIVATE opsmith::opsmith)
