load("//tools:cc.bzl", "tracer_library", "tracer_shared_library")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "headers",
    srcs = glob(["include/tracer/*"]) + ["//client/abi:include/tracer/inline_abi.h"],
)

# For what links the shared library.
tracer_library(
    name = "api",
    hdrs = glob(["include/tracer/*"]),
    includes = ["include"],
    deps = ["//client/abi"],
)

# Written in C++ but links with a C compiler: it uses nothing of the C++ runtime.
tracer_library(
    name = "tracer",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = [
        "-std=c++20",
        "-fno-exceptions",
        "-fno-rtti",
        "-fno-plt",
        "-fvisibility=hidden",
    ] + select({
        "@bazel_tools//src/conditions:linux_x86_64": ["-mprfchw"],
        "//conditions:default": [],
    }),
    test_points = True,
    deps = [":api"],
)

tracer_shared_library(
    name = "libtracer.so.1",
    exports = "exports.lds",
    linkopts = [
        "-Wl,--no-undefined-version",
        "-Wl,-z,noseparate-code",  # spares two pages of padding
        "-Wl,--undefined=tracer_site_poll,--undefined=tracer_capture_start",
    ],
    deps = [":tracer"],
)
