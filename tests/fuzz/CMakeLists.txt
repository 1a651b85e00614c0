updraft_library(fuzz_targets SOURCES targets.cpp wire.cpp USES cedar simulate)

# The object is always compiled, so that it cannot rot. Only clang can link it.
add_library(updraft_fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(updraft_fuzzer_entry PUBLIC updraft_fuzz_targets)
if(UPDRAFT_SANITIZERS MATCHES "fuzzer")
  add_executable(updraft_fuzzer)
  target_link_libraries(updraft_fuzzer PRIVATE updraft_fuzzer_entry)
  target_link_options(updraft_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
