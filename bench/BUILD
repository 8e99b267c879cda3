load("//tools:cc.bzl", "tracer_binary")

tracer_binary(
    name = "with_tracer",
    srcs = [
        "probes.h",
        "workload.cc",
    ],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "with_lttng",
    srcs = [
        "lttng_provider.h",
        "probes.h",
        "workload.cc",
    ],
    local_defines = ["WITH_LTTNG"],
    deps = [
        "//client:tracer",
        "@system//:lttng_ust",
    ],
)
