load("//tools:cuda.bzl", "with_cuda")
load("//tools:tree.bzl", "tree")

# What `./dev install` copies, and what the end-to-end tests run.
tree(
    name = "dist",
    files = dict({
        ":CHANGELOG.md": "share/doc/tracer/",
        ":README.md": "share/doc/tracer/",
        ":manual": "share/doc/tracer/docs/",
        "//examples:cmake/CMakeLists.txt": "share/doc/tracer/examples/cmake/",
        "//examples:sources": "share/doc/tracer/examples/",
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
        "//client/adapters/python:package": "lib/python/tracerd/",
        "//client/adapters/python:stubs": "lib/python/tracerd/v1/",
        "//daemon:tracerd": "bin/",
        "//packaging:cmake/tracer-config.cmake": "lib/cmake/tracer/",
        "//packaging:cmake/tracer-config-version.cmake": "lib/cmake/tracer/",
        "//packaging:completion.bash": "share/bash-completion/completions/tracectl",
        "//packaging:systemd/sysusers.conf": "lib/sysusers.d/tracerd.conf",
        "//packaging:tracectl.1": "share/man/man1/",
        "//packaging:tracer.pc": "lib/pkgconfig/",
        "//packaging:tracerd.8": "share/man/man8/",
        "//packaging:tracerd.conf": "share/tracer/",
        "//packaging:units": "lib/systemd/system/",
        "//proto:sources": "share/tracer/proto/tracer/v1/",
    }.items() + with_cuda([("//client/adapters/cuda:libtracer_cuda.so", "lib/tracer/")])),
    visibility = ["//visibility:public"],
)

filegroup(
    name = "manual",
    srcs = glob(["docs/*"]),
)
