load("//client/adapters/common:adapter.bzl", "tracer_adapter")
load("//tools:api_table.bzl", "api_table")
load("//tools:cc.bzl", "tracer_library")

exports_files(["include/tracer/opencl_tracer.h"])

api_table(
    name = "calls.inc",
    flags = "-DCL_TARGET_OPENCL_VERSION=300",
    header = "CL/cl_icd.h",
    script = "/struct _cl_icd_dispatch/,/}/s/.*\\b(cl[A-Z]\\w+);/CALL(\\1);/p",
)

tracer_library(
    name = "tracer_api",
    hdrs = ["include/tracer/opencl_tracer.h"],
    defines = ["CL_TARGET_OPENCL_VERSION=300"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)

tracer_adapter(
    name = "libtracer_opencl.so",
    srcs = ["calls.inc"] + glob([
        "*.cc",
        "*.h",
    ]),
    deps = [":tracer_api"],
)
