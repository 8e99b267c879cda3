load("//client/adapters/common:adapter.bzl", "tracer_adapter")
load("//tools:cc.bzl", "tracer_library", "tracer_test")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "headers",
    srcs = glob(["include/*.h"]),
)

tracer_library(
    name = "api",
    hdrs = [":headers"],
    includes = ["include"],
)

tracer_adapter(
    name = "libascend_trace.so",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["*_test.cc"],
    ),
    deps = [":api"],
)

tracer_test(
    name = "biased_lock_test",
    srcs = [
        "biased_lock.h",
        "biased_lock_test.cc",
    ],
    deps = ["//client/adapters/common"],
)
