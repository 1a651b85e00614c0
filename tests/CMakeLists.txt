find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
updraft_library(test_support SOURCES ${sources} USES cli fuzz_targets)
target_link_libraries(updraft_test_support PUBLIC GTest::gmock fmt::fmt)

add_subdirectory(fuzz)

# A program of the tests in these folders. Its `device` is what stands behind the CUDA back end, and names those tests.
function(add_test_program name device)
  list(TRANSFORM ARGN APPEND _tests OUTPUT_VARIABLE objects)
  add_executable(${name} device_name.cpp)
  target_compile_definitions(${name} PRIVATE UPDRAFT_DEVICE="${device}")
  target_link_libraries(${name} PRIVATE ${objects} GTest::gtest_main)
endfunction()

# Tests name their data from the project's root.
function(add_run name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

function(add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${folder}_tests OBJECT ${sources})
  target_link_libraries(${folder}_tests PUBLIC updraft_test_support PkgConfig::hwy)
  target_compile_options(${folder}_tests PRIVATE $<$<CONFIG:Release>:-O1>)  # Halves the time to compile them.
endfunction()

set(folders kernels host matchmaker)
foreach(folder ${folders})
  add_test_folder(${folder})
  add_test_program(${folder}_test cuda ${folder})
  add_run(${folder} ${folder}_test *)
endforeach()

if(UPDRAFT_HAS_CUDA)
  add_test_program(device_test cuda ${folders})  # All in one, which keeps the GPU bundle small.

  add_subdirectory(ptx)
  add_test_folder(faults)
  add_test_program(ptx_test ptx ${folders} faults)
  target_link_libraries(ptx_test PRIVATE updraft_ptx_runtime)
  add_run(ptx_kernels ptx_test On/Kernels.*/ptx)
  add_run(ptx_properties ptx_test */ptx:-On/Kernels.*:On/Scenarios.*)
  add_run(ptx_scenarios ptx_test On/Scenarios.*/ptx)
  add_run(ptx_faults ptx_test DeviceFaults.*)

  add_executable(updraft_ptx ../matchmaker/cli/main.cpp live/planted_fault.cpp)  # For the live tests.
  target_link_libraries(updraft_ptx PRIVATE updraft_cli updraft_ptx_runtime)
else()
  add_test(NAME ptx COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this build has no nvcc, so there is no PTX to interpret.")
  set_tests_properties(ptx PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()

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
