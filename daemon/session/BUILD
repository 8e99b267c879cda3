load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "session",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    test_points = True,
    visibility = [
        "//daemon:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//daemon/correlate",
        "//daemon/ingest",
        "//daemon/snapshot",
        "//storage",
    ],
)
