load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "capture",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//daemon:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//daemon/session",
        "//query",
    ],
)
