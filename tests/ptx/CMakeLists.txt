# A stand-in for libcudart that interprets PTX. As objects it comes before the real library, which then stays out.
add_library(updraft_ptx_runtime OBJECT
  arithmetic.cpp control_flow.cpp cudart.cpp device.cpp kernel.cpp memory.cpp opcodes.cpp parser.cpp races.cpp warp.cpp)
target_link_libraries(updraft_ptx_runtime PUBLIC updraft_settings)
target_include_directories(updraft_ptx_runtime SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_options(updraft_ptx_runtime PRIVATE -fopenmp-simd)

add_executable(ptx_runtime_test runtime_test.cpp specimens.cu)
target_link_libraries(ptx_runtime_test PRIVATE updraft_ptx_runtime GTest::gtest_main)
target_compile_options(ptx_runtime_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_target_properties(ptx_runtime_test PROPERTIES CUDA_ARCHITECTURES 75-virtual)
add_test(NAME ptx_runtime COMMAND ptx_runtime_test --gtest_brief=1)
