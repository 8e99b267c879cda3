load("//tools:cc.bzl", "tracer_library", "tracer_test")

tracer_library(
    name = "storage",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-O3"],  # vectorises the columns
    visibility = [
        "//cli:__pkg__",
        "//daemon:__subpackages__",
        "//query:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "@system//:xxhash",
        "@system//:zstd",
    ],
)

tracer_test(
    name = "storage_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//tests/support"],
)
