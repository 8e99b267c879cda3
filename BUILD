load("//tools:tree.bzl", "tree")

# What `./dev install` copies, and what the end-to-end tests run.
tree(
    name = "dist",
    files = {
        "//cli:tracectl": "bin/",
        "//client:headers": "include/tracer/",
        "//client:libtracer.so.1": "lib/",
        "//client:tracer": "lib/libtracer.a",
        "//client/adapters/opencl:libtracer_opencl.so": "lib/tracer/",
        "//daemon:tracerd": "bin/",
        "//packaging:pkg_config": "lib/pkgconfig/",
        "//proto:tracer/v1/tracer.proto": "share/tracer/proto/tracer/v1/",
    },
    visibility = ["//visibility:public"],
)
