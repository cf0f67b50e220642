cmake_minimum_required(VERSION 3.22)
project(own_method LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)  # or the method would race unoptimised
endif()
if(NOT TARGET mpibench::main)
  find_package(mpibench REQUIRED)
endif()

add_executable(own_bench own_method.cpp my_pack.c)
target_link_libraries(own_bench PRIVATE mpibench::main)
