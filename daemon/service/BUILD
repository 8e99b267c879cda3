load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "service",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//daemon:__pkg__"],
    deps = [
        "//daemon/session",
        "//proto:api_grpc",
        "//query",
        "@system//:grpc_reflection",
        "@system//:prometheus",
    ],
)
