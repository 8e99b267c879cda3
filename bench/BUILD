load("//tools:cc.bzl", "tracer_binary", "tracer_library")
load("//tools:cuda.bzl", "with_cuda")

tracer_library(
    name = "timing",
    hdrs = ["timing.h"],
    visibility = ["//tests/programs:__pkg__"],
    deps = ["//client:api"],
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

WAYS = [
    "lttng_provider.h",
    "probes.h",
    "ways.cc",
    "ways.h",
]

tracer_binary(
    name = "paced",
    srcs = WAYS + [
        "paced.cc",
        "ways_in_c.c",
    ],
    deps = [
        ":timing",
        "//client:tracer",
    ],
)

tracer_binary(
    name = "libways.so",
    srcs = WAYS + [
        "ways_in_c.c",
        "//client:libtracer.so.1",
    ],
    linkshared = True,
    deps = [":timing"],
)

tracer_binary(
    name = "paced_shared",
    srcs = [
        "libways.so",
        "paced.cc",
        "ways.h",
        "//client:libtracer.so.1",
    ],
    linkopts = ["-Wl,--disable-new-dtags"],  # so that libways.so is served by the same path
    deps = [":timing"],
)

tracer_binary(
    name = "paced_lttng",
    srcs = WAYS + ["paced.cc"],
    local_defines = ["WITH_LTTNG"],
    deps = [
        ":timing",
        "@system//:lttng_ust",
    ],
)

[tracer_binary(
    name = "once_" + name,
    srcs = [
        "lttng_provider.h",
        "once.c",
    ] + shared,
    local_defines = ["WITH_" + interface],
    deps = [library],
) for name, interface, library, shared in [
    ("plain", "NOTHING", "//client:api", []),
    ("tracer", "TRACER", "//client:tracer", []),
    ("shared", "TRACER", "//client:api", ["//client:libtracer.so.1"]),
    ("lttng", "LTTNG", "@system//:lttng_ust", []),
]]
