updraft_library(shares SOURCES shares/*.cpp USES base PRIVATE fmt::fmt)
updraft_library(policy SOURCES policy/*.cpp USES classad config shares PRIVATE fmt::fmt)

updraft_library(accounting SOURCES accounting/accountant.cpp accounting/edits.cpp accounting/record.cpp
  accounting/formats/*.cpp USES ads PRIVATE fmt::fmt)

updraft_library(store SOURCES accounting/store/*.cpp USES accounting shares PRIVATE fmt::fmt SQLiteCpp SQLite::SQLite3)
updraft_library(pool SOURCES pool/*.cpp USES accounting plan policy PRIVATE fmt::fmt)
updraft_library(negotiation SOURCES negotiation/*.cpp USES pool)
updraft_library(driver SOURCES driver/*.cpp USES negotiation)
updraft_library(explain SOURCES explain/*.cpp USES negotiation PRIVATE fmt::fmt)
updraft_library(simulate SOURCES simulate/*.cpp USES driver PRIVATE fmt::fmt)
updraft_library(clients SOURCES clients/*.cpp USES cedar pool PRIVATE fmt::fmt)

updraft_library(daemon SOURCES daemon/*.cpp USES driver clients store PRIVATE updraft_json PkgConfig::prometheus)
target_link_libraries(updraft_daemon PUBLIC fmt::fmt)
target_compile_definitions(updraft_daemon PRIVATE UPDRAFT_RELEASE="${PROJECT_VERSION}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
updraft_library(cli SOURCES ${sources} USES daemon explain json simulate kernels_auto kernels_cpu kernels_cuda
  PRIVATE CLI11::CLI11 fmt::fmt simdjson::simdjson)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS
  "UPDRAFT_VERSION=\"updraft ${PROJECT_VERSION} ($<IF:$<BOOL:${UPDRAFT_HAS_CUDA}>,CPU and CUDA,CPU-only>)\"")

add_executable(updraft cli/main.cpp)
target_link_libraries(updraft PRIVATE updraft_cli)
set_target_properties(updraft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The name under which condor_master starts it.
file(CREATE_LINK updraft ${PROJECT_BINARY_DIR}/updraft_negotiator SYMBOLIC)

# For other programs. It is shared, so that they need none of the libraries that we build on.
add_library(updraft_library SHARED library/match.cpp)
target_link_libraries(updraft_library PRIVATE updraft_pool updraft_kernels_cpu)
target_include_directories(updraft_library INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/library> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(updraft_library INTERFACE cxx_std_17)
set_target_properties(updraft_library PROPERTIES OUTPUT_NAME updraft EXPORT_NAME updraft
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
