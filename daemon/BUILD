load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "tracerd",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//base",
        "//client/abi",
        "//daemon/capture",
        "//daemon/ingest",
        "//daemon/service",
        "//daemon/session",
        "//flags",
        "@system//:systemd",
    ],
)
