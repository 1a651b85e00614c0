# What `cmake --install` installs, and the .deb that `cpack` makes of it.
include(CMakePackageConfigHelpers)

install(TARGETS updraft)
file(RELATIVE_PATH program /${CMAKE_INSTALL_SBINDIR} /${CMAKE_INSTALL_BINDIR}/updraft)
file(CREATE_LINK ${program} ${CMAKE_CURRENT_BINARY_DIR}/updraft_negotiator SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/updraft_negotiator TYPE SBIN)

configure_file(updraft.1.in updraft.1 @ONLY)
file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/updraft.1.gz PATHS ${CMAKE_CURRENT_BINARY_DIR}/updraft.1 FORMAT raw COMPRESSION GZip)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/updraft.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/updraft.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME updraft_negotiator.1.gz)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME updraft)
# Not in /etc/condor/config.d, where it would be active.
install(FILES 90-updraft.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/updraft/config.d)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/updraft USE_SOURCE_PERMISSIONS)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
foreach(package libcli11-dev libsqlitecpp-dev)  # They are compiled into the program.
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package} OPTIONAL)
endforeach()
install(DIRECTORY ../docs TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Updraft)
install(TARGETS updraft_library EXPORT Updraft)
install(DIRECTORY ../matchmaker/library/updraft TYPE INCLUDE)
install(EXPORT Updraft NAMESPACE Updraft:: FILE UpdraftConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(UpdraftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/UpdraftConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Updraft project")
set(CPACK_PACKAGE_DESCRIPTION "Updraft takes the place of condor_negotiator, and says why a job is idle.
Installing it changes nothing in a pool.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS condor)
include(CPack)
