load("//tools:cc.bzl", "tracer_library", "tracer_test")

exports_files(["version.h"])

tracer_library(
    name = "base",
    srcs = [
        "files.cc",
        "text.cc",
    ],
    hdrs = glob(["*.h"]),
    visibility = [
        "//bench:__pkg__",
        "//cli:__pkg__",
        "//daemon:__subpackages__",
        "//query:__pkg__",
        "//storage:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["@system//:absl"],
)
