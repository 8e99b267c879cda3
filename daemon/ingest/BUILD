load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "ingest",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    test_points = True,
    visibility = [
        "//daemon:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//client/abi",
        "//storage",
        "@system//:systemd",
    ],
)
