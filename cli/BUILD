load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "tracectl",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//client/abi",
        "//flags",
        "//proto:api_grpc",
        "//query",
    ],
)
