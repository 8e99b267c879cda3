load("//tools:proto.bzl", "tracer_proto")

filegroup(
    name = "sources",
    srcs = glob(["tracer/v1/*.proto"]),
    visibility = ["//:__pkg__"],
)

tracer_proto(
    name = "api",
    srcs = glob(["tracer/v1/*.proto"]),
    visibility = {
        "messages": [
            "//cli:__pkg__",
            "//daemon:__subpackages__",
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
