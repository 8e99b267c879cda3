load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "flags",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//daemon:__pkg__",
    ],
    deps = [
        "//base",
        "//proto:api",
    ],
)
