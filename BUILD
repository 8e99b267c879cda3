load("//tools:cc.bzl", "with_cuda")
load("//tools:tree.bzl", "tree")

# What `./dev install` copies, and what the end-to-end tests run.
tree(
    name = "dist",
    files = dict({
        "//cli:tracectl": "bin/",
        "//client:headers": "include/tracer/",
        "//client:libtracer.so.1": "lib/",
        "//client:tracer": "lib/libtracer.a",
        "//client/adapters/atrace:headers": "include/",
        "//client/adapters/atrace:libascend_trace.so": "lib/",
        "//client/adapters/cuda:gpu_check": "share/tracer/gpu_check/",
        "//client/adapters/level_zero:include/tracer/zet_tracing.h": "include/tracer/",
        "//client/adapters/level_zero:libtracer_level_zero.so": "lib/tracer/",
        "//client/adapters/level_zero:libtracer_level_zero_hook.so": "lib/tracer/",
        "//client/adapters/level_zero:libtracer_zet.so": "lib/",
        "//client/adapters/nvtx:libtracer_nvtx.so": "lib/tracer/",
        "//client/adapters/odla:headers": "include/",
        "//client/adapters/odla:libtracer_odla.so": "lib/",
        "//client/adapters/omnitrace:headers": "include/",
        "//client/adapters/omnitrace:libomnitrace.so": "lib/",
        "//client/adapters/opencl:include/tracer/opencl_tracer.h": "include/tracer/",
        "//client/adapters/opencl:libtracer_opencl.so": "lib/tracer/",
        "//daemon:tracerd": "bin/",
        "//packaging:pkg_config": "lib/pkgconfig/",
        "//proto:sources": "share/tracer/proto/tracer/v1/",
    }.items() + with_cuda([("//client/adapters/cuda:libtracer_cuda.so", "lib/tracer/")])),
    visibility = ["//visibility:public"],
)
