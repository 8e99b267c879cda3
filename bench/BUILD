load("//tools:cc.bzl", "tracer_binary", "tracer_library", "with_cuda")

tracer_library(
    name = "timing",
    hdrs = ["timing.h"],
    visibility = ["//tests/programs:__pkg__"],
)

[tracer_binary(
    name = "with_" + interface,
    srcs = [
        "lttng_provider.h",
        "probes.h",
        "workload.cc",
    ],
    local_defines = ["WITH_" + interface.upper()],
    deps = [
        ":timing",
        "//client:api",
        library,
    ],
) for interface, library in [
    ("tracer", "//client:tracer"),
    ("lttng", "@system//:lttng_ust"),
] + with_cuda([("nvtx", "@system//:cuda_headers")])]

tracer_binary(
    name = "opencl_workload",
    srcs = ["opencl_workload.cc"],
    deps = [
        ":timing",
        "@system//:opencl",
    ],
)
