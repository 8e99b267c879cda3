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

# packaging/install.sh links the other libraries' names to this one, so a process has one copy.
tracer_adapter(
    name = "libomnitrace.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [":api"],
)
