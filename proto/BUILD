load("//tools:proto.bzl", "tracer_proto")

filegroup(
    name = "sources",
    srcs = glob(["tracer/v1/*.proto"]),
    visibility = [
        "//:__pkg__",
        "//client/adapters/python:__pkg__",
    ],
)

cc_library(
    name = "grpc_under_tsan",
    srcs = ["grpc_under_tsan.cc"],
    alwayslink = True,
)

tracer_proto(
    name = "api",
    srcs = glob(["tracer/v1/*.proto"]),
    service_deps = [":grpc_under_tsan"],
    visibility = {
        "messages": [
            "//cli:__pkg__",
            "//daemon:__subpackages__",
            "//flags:__pkg__",
            "//query:__pkg__",
            "//tests:__subpackages__",
        ],
        "service": [
            "//cli:__pkg__",
            "//daemon:__subpackages__",
            "//tests:__subpackages__",
        ],
    },
)
