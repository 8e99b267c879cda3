load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "tracectl",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//base:flags",
        "//client/abi",
        "//proto:api_grpc",
        "//query",
    ],
)
