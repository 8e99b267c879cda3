load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "common",
    hdrs = glob(["*.h"]),
    visibility = ["//client/adapters:__subpackages__"],
    deps = ["//client:tracer"],
)
