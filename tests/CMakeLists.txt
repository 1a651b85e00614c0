find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
updraft_library(test_support SOURCES ${sources} USES cli fuzz_targets)
target_link_libraries(updraft_test_support PUBLIC GTest::gmock fmt::fmt nlohmann_json::nlohmann_json
  $<TARGET_NAME_IF_EXISTS:updraft_kernels_cuda_emulated>)

add_subdirectory(fuzz)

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

add_executable(best_slots ../examples/library/best_slots.cpp)
target_link_libraries(best_slots PRIVATE updraft_library updraft_settings)
add_test(NAME example_library COMMAND best_slots slots.ads jobs.ads WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples/pool)
set_tests_properties(example_library PROPERTIES PASS_REGULAR_EXPRESSION "\n4\\.0 slot1@gpu\\.example\\.org\n")

if(NOT UPDRAFT_SANITIZERS)  # The manual's benchmark would take minutes under them.
  add_test(NAME manual COMMAND tests/manual/manual.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(manual PROPERTIES ENVIRONMENT UPDRAFT=$<TARGET_FILE:updraft>)
endif()
