find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
updraft_library(test_support SOURCES ${sources} USES cli)
target_link_libraries(updraft_test_support PUBLIC GTest::gmock fmt::fmt nlohmann_json::nlohmann_json
  $<TARGET_NAME_IF_EXISTS:updraft_kernels_cuda_emulated>)

foreach(folder kernels host matchmaker)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE updraft_test_support GTest::gtest_main PkgConfig::hwy)
  target_compile_options(${folder}_test PRIVATE $<$<CONFIG:Release>:-O1>)  # Halves the time to compile them.
  # Tests name their data from the project's root.
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

function(add_example name expected)
  add_test(NAME example_${name} COMMAND examples/${name}/run WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT UPDRAFT=$<TARGET_FILE:updraft> PASS_REGULAR_EXPRESSION ${expected})
endfunction()
add_example(newcomer "bob [^\n]* 72\n  cyd [^\n]* 24  past usage.*ann@example.org +gpu1")
add_example(shared-queue "\nabe +[0-9.%]+ +[0-9.%]+ +10\\.. d[^\n]* 4\\.. d +[0-9.]+ d\n")
