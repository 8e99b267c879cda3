load("//tools:cc.bzl", "tracer_binary", "tracer_library")
load("//tools:cuda.bzl", "with_cuda")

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

[tracer_binary(
    name = "with_" + interface,
    srcs = [
        "probes.h",
        "workload.cc",
        "//client/adapters/%s:%s" % (interface, library),
    ],
    local_defines = ["WITH_" + interface.upper()],
    deps = [
        ":timing",
        "//client:api",
        "//client/adapters/%s:api" % interface,
    ],
) for interface, library in [
    ("atrace", "libascend_trace.so"),
    ("omnitrace", "libomnitrace.so"),
]]

tracer_binary(
    name = "odla_workload",
    srcs = [
        "odla_workload.cc",
        "//client/adapters/odla:libtracer_odla.so",
    ],
    deps = [
        ":timing",
        "//client:tracer",
        "//client/adapters/odla:api",
    ],
)

tracer_binary(
    name = "opencl_workload",
    srcs = ["opencl_workload.cc"],
    deps = [
        ":timing",
        "@system//:opencl",
    ],
)
