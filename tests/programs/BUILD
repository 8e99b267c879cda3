load("//tools:cc.bzl", "tracer_binary")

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
