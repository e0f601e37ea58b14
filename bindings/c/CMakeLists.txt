# Gives the targets Baler::static and Baler::shared to `add_subdirectory`, and installs them for `find_package(Baler)`
# and pkg-config.
cmake_minimum_required(VERSION 3.20)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../../Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Baler VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(BALER_PREBUILT_DIR "" CACHE PATH "Where Cargo has built the libraries already; if empty, CMake runs Cargo")
if(BALER_PREBUILT_DIR)
  set(BALER_LIBRARY_DIR "${BALER_PREBUILT_DIR}")
else()
  set(BALER_LIBRARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo/release")
endif()
set(BALER_RUNTIME_DIR "${BALER_LIBRARY_DIR}")
set(BALER_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/include")
include(cmake/BalerTargets.cmake)

if(NOT BALER_PREBUILT_DIR)
  find_program(BALER_CARGO cargo REQUIRED)
  add_custom_target(baler_cargo ALL
    COMMAND "${BALER_CARGO}" build --locked --release -p baler-c --target-dir "${CMAKE_CURRENT_BINARY_DIR}/cargo"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${BALER_STATIC_FILE}" "${BALER_SHARED_FILE}" ${BALER_IMPORT_FILE}
    USES_TERMINAL VERBATIM)
  add_dependencies(Baler::static baler_cargo)
  add_dependencies(Baler::shared baler_cargo)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Baler")
set(BALER_INSTALL_RUNTIME_DIR "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
  set(BALER_INSTALL_RUNTIME_DIR "${CMAKE_INSTALL_BINDIR}")
endif()
configure_package_config_file(cmake/BalerConfig.cmake.in BalerConfig.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR BALER_INSTALL_RUNTIME_DIR)
write_basic_package_version_file(BalerConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

# The .pc file finds the rest from its own place, so an installed folder can be moved.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM BALER_SYSTEM_LIBRARIES PREPEND "-l" OUTPUT_VARIABLE pc_libraries)
list(JOIN pc_libraries " " pc_libraries)
configure_file(cmake/baler.pc.in baler.pc @ONLY)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${BALER_STATIC_FILE}" ${BALER_IMPORT_FILE} TYPE LIB)
install(PROGRAMS "${BALER_SHARED_FILE}" DESTINATION "${BALER_INSTALL_RUNTIME_DIR}")
install(FILES "${PROJECT_BINARY_DIR}/baler.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/BalerTargets.cmake "${PROJECT_BINARY_DIR}/BalerConfig.cmake"
  "${PROJECT_BINARY_DIR}/BalerConfigVersion.cmake" DESTINATION "${package_dir}")
