load("//tools:proto.bzl", "tracer_proto")

exports_files(["tracer/v1/tracer.proto"])

tracer_proto(
    name = "api",
    src = "tracer/v1/tracer.proto",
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
