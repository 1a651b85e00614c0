find_package(benchmark REQUIRED)

# Small files, whose headers take longer to compile than they do.
updraft_library(bench_shapes SOURCES pools/*.cpp)
target_link_libraries(updraft_bench_shapes PUBLIC fmt::fmt)
set_target_properties(updraft_bench_shapes PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
updraft_library(bench_pools SOURCES pool_sources.cpp prepared_pool.cpp USES bench_shapes cli)

add_executable(updraft_makepool makepool.cpp)
target_link_libraries(updraft_makepool PRIVATE updraft_bench_shapes)

add_executable(updraft_bench benchmarks.cpp handwritten_loop.cpp)
target_link_libraries(updraft_bench PRIVATE updraft_bench_pools benchmark::benchmark)
set_target_properties(updraft_bench updraft_makepool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only that every case runs. Times are never judged in a test.
add_test(NAME benchmarks COMMAND updraft_bench --slots=200 --benchmark_min_time=0)
add_test(NAME benchmark_shapes COMMAND updraft_bench --slots=40 --shape=all --benchmark_filter=^cycle/.*/cpu --benchmark_min_time=0)

if(UPDRAFT_HAS_CUDA)
  add_executable(updraft_counts counts.cpp)
  target_link_libraries(updraft_counts PRIVATE updraft_bench_pools updraft_ptx_runtime)
  set_target_properties(updraft_counts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME ptx_counts COMMAND updraft_counts --slots=200)
endif()
