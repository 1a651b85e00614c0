find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(updraft_bench ${sources})
target_link_libraries(updraft_bench PRIVATE updraft_cli benchmark::benchmark fmt::fmt)
set_target_properties(updraft_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only that every case runs. Times are never judged in a test.
add_test(NAME benchmarks COMMAND updraft_bench --slots=200 --benchmark_min_time=0)
