cmake_minimum_required(VERSION 3.16)
project(best_slots CXX)

find_package(Updraft 0.1 REQUIRED)
add_executable(best_slots best_slots.cpp)
target_link_libraries(best_slots PRIVATE Updraft::updraft)
