load("//tools:cc.bzl", "tracer_library", "tracer_test")

exports_files(["include/tracer/inline_abi.h"])

# So that a size on a command line means what it does in TRACER_RING_SIZE.
tracer_library(
    name = "environment",
    hdrs = ["environment.h"],
    visibility = ["//base:__pkg__"],
)

tracer_library(
    name = "abi",
    hdrs = glob([
        "*.h",
        "include/tracer/*.h",
    ]),
    includes = ["include"],
    visibility = [
        "//cli:__pkg__",
        "//client:__pkg__",
        "//daemon:__subpackages__",
        "//tests:__subpackages__",
    ],
)

tracer_test(
    name = "abi_test",
    srcs = glob(["*_test.cc"]),
    deps = [":abi"],
)
