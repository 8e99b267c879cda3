load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "tracerd",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//daemon/capture",
        "//daemon/service",
        "//daemon/session",
        "//flags",
    ],
)
