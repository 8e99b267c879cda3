load("//client/adapters/common:adapter.bzl", "tracer_adapter")
load("//tools:cc.bzl", "tracer_library")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "headers",
    srcs = glob(["include/**"]),
)

tracer_library(
    name = "api",
    hdrs = [":headers"],
    includes = ["include"],
)

tracer_adapter(
    name = "libtracer_odla.so",
    srcs = ["profiler.cc"],
    deps = [":api"],
)
