workspace(name = "tracer")

load("//tools:system_libraries.bzl", "system_libraries")

system_libraries(name = "system")
