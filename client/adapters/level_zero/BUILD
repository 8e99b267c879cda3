load("//client/adapters/common:adapter.bzl", "tracer_adapter")
load("//tools:api_table.bzl", "api_table")
load("//tools:cc.bzl", "tracer_library", "tracer_shared_library")

package(default_visibility = ["//visibility:public"])

exports_files(["include/tracer/zet_tracing.h"])

api_table(
    name = "calls.inc",
    header = "level_zero/layers/zel_tracing_register_cb.h",
    script = "s/^zelTracer(\\w+)RegisterCallback.*/CALL(\\1);/p",
)

tracer_adapter(
    name = "libtracer_level_zero.so",
    srcs = [
        "calls.cc",
        "calls.inc",
        "devices.cc",
        "devices.h",
        "events.cc",
        "events.h",
        "hooks.h",
        "work.cc",
        "work.h",
    ],
    deps = ["@system//:level_zero"],
)

# Preloaded into every process, so it needs only libc.
tracer_shared_library(
    name = "libtracer_level_zero_hook.so",
    srcs = ["hook.c"],
    copts = ["-fno-sanitize=all"],
    exports = "exports.lds",
    # It is preloaded into every program, also where the C library is too old for the adapter. So
    # its symbols have no versions, and it names the libraries that had them before glibc 2.34.
    linkopts = [
        "-nostdlib",
        "-Wl,--push-state,--no-as-needed,-l:libdl.so.2,-l:libpthread.so.0,--pop-state",
    ],
    deps = [],
)

tracer_library(
    name = "zet_api",
    hdrs = ["include/tracer/zet_tracing.h"],
    includes = ["include"],
)

tracer_shared_library(
    name = "libtracer_zet.so",
    srcs = ["zet_tracing.c"],
    exports = "exports.lds",
    deps = [
        ":zet_api",
        "@system//:level_zero",
    ],
)
