load("//tools:cc.bzl", "tracer_library", "tracer_test")

tracer_library(
    name = "correlate",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = ["-O3"],  # vectorises the columns
    visibility = [
        "//daemon:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//daemon/ingest",
        "//storage",
    ],
)

tracer_test(
    name = "correlate_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//tests/support"],
)
