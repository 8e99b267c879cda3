load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "snapshot",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//daemon:__subpackages__"],
    deps = ["//query"],
)
