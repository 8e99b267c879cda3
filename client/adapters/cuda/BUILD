load("//client/adapters/common:adapter.bzl", "tracer_adapter")
load("//tools:cuda.bzl", "with_cuda")

filegroup(
    name = "gpu_check",
    srcs = glob(["gpu_check/*"]),
    visibility = ["//visibility:public"],
)

[tracer_adapter(
    name = name,
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = ["@system//:cupti"],
) for name in with_cuda(["libtracer_cuda.so"])]
