install(TARGETS mpibench_record mpibench_timer DESTINATION ${CMAKE_INSTALL_LIBDIR}/mpibench)
install(DIRECTORY scenarios examples DESTINATION ${CMAKE_INSTALL_DATADIR}/mpibench)
install(FILES Makefile.plots DESTINATION ${CMAKE_INSTALL_DATADIR}/mpibench)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(MPIBENCH_ARCHIVE_HEADERS)
  return()  # apps/archive and scripts/make-archive add the rest
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/mpibench.1 ${generated}/mpibench
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND mpibench manual > ${generated}/mpibench.1
  COMMAND mpibench completion > ${generated}/mpibench
  DEPENDS mpibench COMMENT "Writing the man page and the shell completion")
add_custom_target(manual ALL DEPENDS ${generated}/mpibench.1)

install(TARGETS mpibench)
if(MPIBENCH_LIBRARY)
  include(CMakePackageConfigHelpers)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(OPEN_MPI mpi.h built_with_open_mpi)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/mpibench)
  configure_file(cmake/mpibenchConfig.cmake.in ${generated}/mpibenchConfig.cmake @ONLY)
  write_basic_package_version_file(${generated}/mpibenchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS mpibench_main EXPORT mpibenchTargets)
  install(TARGETS mpibench_pack EXPORT mpibenchPack)
  install(EXPORT mpibenchPack NAMESPACE mpibench:: DESTINATION ${package})
  install(EXPORT mpibenchTargets NAMESPACE mpibench:: DESTINATION ${package})
  install(FILES ${generated}/mpibenchConfig.cmake ${generated}/mpibenchConfigVersion.cmake
          DESTINATION ${package})
  install(DIRECTORY include/mpibench TYPE INCLUDE)
endif()
install(FILES ${generated}/mpibench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/mpibench DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mpibench maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "A benchmark suite that compares ways of writing an MPI communication, with intervals.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin | mpich, binutils")

set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libopenmpi-dev | libmpich-dev")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME mpibench-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" source "${PROJECT_SOURCE_DIR}")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES
    "^${source}/(build[^/]*|figures|packages|plots/build|\\.git|\\.venv|\\.conda|_CPack_Packages)(/|$)"
    "^${source}/results/[^/]*\\.(csv|json|journal)$" "^${source}/[^/]*\\.(deb|tar\\.gz)$"
    "/(__pycache__|\\.[a-z]+_cache|[^/]*\\.egg-info)(/|$)")
include(CPack)
