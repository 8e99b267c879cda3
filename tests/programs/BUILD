load("//tools:api_table.bzl", "api_table")
load("//tools:cc.bzl", "existing_binaries", "tracer_binary")
load("//tools:cuda.bzl", "with_cuda")

package(default_visibility = ["//tests:__pkg__"])

tracer_binary(
    name = "puppet",
    srcs = ["puppet.cc"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "own_reader",
    srcs = [
        "expect.h",
        "own_reader.cc",
    ],
    deps = [
        "//client:tracer",
        "//client/abi",
    ],
)

tracer_binary(
    name = "opencl_probe",
    srcs = ["opencl_probe.cc"],
    deps = ["@system//:opencl"],
)

tracer_binary(
    name = "life",
    srcs = ["life.cc"],
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "plugin_with_own_client.so",
    srcs = ["plugin.c"],
    linkshared = True,
    deps = ["//client:tracer"],
)

tracer_binary(
    name = "plugin_with_shared_client.so",
    srcs = [
        "plugin.c",
        "//client:libtracer.so.1",
    ],
    linkshared = True,
    deps = ["//client:api"],
)

tracer_binary(
    name = "vandal",
    srcs = ["vandal.cc"],
    deps = ["//tests/support"],
)

tracer_binary(
    name = "opencl_tour",
    srcs = ["opencl_tour.cc"],
    deps = ["@system//:opencl"],
)

api_table(
    name = "ze_tables.inc",
    flags = "-include level_zero/ze_ddi.h -include level_zero/zes_ddi.h",
    header = "level_zero/zet_ddi.h",
    script = "/^ze\\w+ProcAddrTable\\(/{N;N;s/(\\w+)\\(.*\\s(\\w+)\\*.*/TABLE(\\1, \\2)/p}",
)

tracer_binary(
    name = "ze_driver.so",
    srcs = [
        "ze_driver.cc",
        "ze_tables.inc",
    ],
    linkshared = True,
)

tracer_binary(
    name = "ze_tour",
    srcs = [
        "ze_tour.cc",
        "//client/adapters/level_zero:libtracer_zet.so",
    ],
    deps = [
        "//bench:timing",
        "//client:tracer",
        "//client/adapters/level_zero:zet_api",
        "@system//:level_zero",
    ],
)

[tracer_binary(
    name = name,
    srcs = [name + ".cc"],
    linkopts = ["-rdynamic"],
    deps = [
        "//bench:timing",
        "//client:tracer",
        "@system//:cuda_headers",
    ],
) for name in with_cuda([
    "fake_cuda",
    "nvtx_tour",
])]

filegroup(
    name = "programs",
    srcs = existing_binaries() + glob([
        "*_tour.c",
        "expect.h",
    ]),
)
