load("//client/adapters/common:adapter.bzl", "tracer_adapter")

tracer_adapter(
    name = "libtracer_nvtx.so",
    srcs = [
        "abi.h",
        "injection.cc",
    ],
)
