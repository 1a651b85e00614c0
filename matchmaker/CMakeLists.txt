file(GLOB sources CONFIGURE_DEPENDS shares/*.cpp)
updraft_library(shares SOURCES ${sources} USES base PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS policy/*.cpp)
updraft_library(policy SOURCES ${sources} USES classad config shares PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS accounting/*.cpp accounting/formats/*.cpp)
updraft_library(accounting SOURCES ${sources} USES ads PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS accounting/store/*.cpp)
updraft_library(store SOURCES ${sources} USES accounting shares PRIVATE fmt::fmt SQLiteCpp SQLite::SQLite3)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS pool/*.cpp)
updraft_library(pool SOURCES ${sources} USES accounting plan policy PRIVATE fmt::fmt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS negotiation/*.cpp)
updraft_library(negotiation SOURCES ${sources} USES pool)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
updraft_library(driver SOURCES ${sources} USES negotiation)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS explain/*.cpp)
updraft_library(explain SOURCES ${sources} USES negotiation PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS simulate/*.cpp)
updraft_library(simulate SOURCES ${sources} USES driver PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS clients/*.cpp)
updraft_library(clients SOURCES ${sources} USES cedar pool PRIVATE fmt::fmt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS daemon/*.cpp)
updraft_library(daemon SOURCES ${sources} USES driver clients store PRIVATE updraft_json PkgConfig::prometheus)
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
