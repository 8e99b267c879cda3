load("//tools:cc.bzl", "tracer_library", "tracer_test")

tracer_library(
    name = "query",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-O3"],  # vectorises the checks on columns
    visibility = [
        "//cli:__pkg__",
        "//daemon:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//proto:api",
        "//storage",
        "@system//:sqlite",
        "@system//:zlib",
    ],
)

tracer_test(
    name = "query_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//tests/support"],
)
