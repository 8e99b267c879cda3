load("//tools:cc.bzl", "tracer_shared_library")

# Carries its own copy of the client, which finds any other in the process.
tracer_shared_library(
    name = "libtracer_opencl.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    exports = "exports.lds",
    # Callbacks may come after the loader has let go of its layers.
    linkopts = ["-Wl,-z,nodelete"],
    local_defines = ["CL_TARGET_OPENCL_VERSION=300"],
    visibility = ["//visibility:public"],
    deps = ["//client:tracer"],
)
