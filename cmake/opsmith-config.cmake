# Defines opsmith::opsmith (shared) and opsmith::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/opsmith-targets.cmake)
