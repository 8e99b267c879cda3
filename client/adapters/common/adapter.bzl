"""A shared library that is loaded into other people's programs."""

load("//tools:cc.bzl", "tracer_shared_library")

def tracer_adapter(name, deps = [], linkopts = [], exports = "exports.lds", **attrs):
    """It carries its own copy of the client, which finds any other in the process."""
    tracer_shared_library(
        name = name,
        exports = exports,
        # Callbacks and threads may outlast the handle by which it was loaded.
        linkopts = linkopts + ["-Wl,-z,nodelete"],
        visibility = ["//visibility:public"],
        deps = deps + ["//client/adapters/common"],
        **attrs
    )
