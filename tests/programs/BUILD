load("//tools:cc.bzl", "existing_binaries", "tracer_binary")

package(default_visibility = ["//tests:__pkg__"])

tracer_binary(
    name = "puppet",
    srcs = ["puppet.cc"],
    deps = ["//client:tracer"],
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

filegroup(
    name = "programs",
    srcs = existing_binaries(),
)
