load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "tracerd",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//base:flags",
        "//daemon/capture",
        "//daemon/service",
        "//daemon/session",
    ],
)
