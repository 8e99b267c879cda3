load("//tools:cc.bzl", "tracer_library")

tracer_library(
    name = "support",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:__subpackages__"],
    deps = [
        "//daemon/correlate",
        "//query",
    ],
)
