load("//tools:cc.bzl", "existing_binaries", "tracer_binary")

package(default_visibility = ["//tests:__subpackages__"])

tracer_binary(
    name = "hello",
    srcs = ["hello.c"],
    copts = ["-std=c99"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "capture",
    srcs = ["capture.c"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "device",
    srcs = ["device.c"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "saxpy",
    srcs = ["saxpy.cc"],
    deps = [
        "//client:tracer",
        "@system//:opencl",
    ],
)

# The rest are built by the tests, against the installed tree.
filegroup(
    name = "examples",
    srcs = existing_binaries() + glob([
        "*.*",
        "cmake/*",
    ]),
)

filegroup(
    name = "sources",
    srcs = glob(["*.*"]),
    visibility = ["//:__pkg__"],
)

exports_files(["cmake/CMakeLists.txt"])
