# cmake -S examples/cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.10)
project(hello C)

find_package(tracer 0.1 REQUIRED)

add_executable(hello ../hello.c)
target_link_libraries(hello tracer::tracer)

add_executable(hello_static ../hello.c)
target_link_libraries(hello_static tracer::static)
