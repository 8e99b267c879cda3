load("//tools:cc.bzl", "tracer_library", "tracer_test")

exports_files(["version.h"])

tracer_library(
    name = "base",
    srcs = [
        "files.cc",
        "text.cc",
        "units.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//daemon:__subpackages__",
        "//flags:__pkg__",
        "//query:__pkg__",
        "//storage:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//client/abi:environment",
        "@system//:absl",
    ],
)

tracer_test(
    name = "base_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//tests/support"],
)
