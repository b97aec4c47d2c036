# The installed tree refers to itself by relative paths only, so it works from any prefix.
include(CMakePackageConfigHelpers)

install(TARGETS opsmith opsmith_static EXPORT opsmith DESTINATION lib)
install(DIRECTORY include/opsmith DESTINATION include)
if(OPSMITH_COMMAND)
  install(TARGETS opsmith_command DESTINATION bin)
endif()

install(EXPORT opsmith NAMESPACE opsmith:: FILE opsmith-targets.cmake DESTINATION lib/cmake/opsmith)
write_basic_package_version_file(opsmith-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/opsmith-config.cmake ${PROJECT_BINARY_DIR}/opsmith-config-version.cmake
  DESTINATION lib/cmake/opsmith)

configure_file(cmake/opsmith.pc.in opsmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/opsmith.pc DESTINATION lib/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Opsmith maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A C library of tensor operators, and a command that checks operators against ATK case files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
