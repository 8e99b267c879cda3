load("//tools:cc.bzl", "tracer_binary", "tracer_library", "tracer_test")

tracer_library(
    name = "targets",
    srcs = [
        "hello.cc",
        "ring.cc",
        "segment.cc",
    ],
    hdrs = ["fuzz.h"],
    deps = [
        "//daemon/capture",
        "//tests/support",
    ],
)

# Needs --config=fuzz.
tracer_binary(
    name = "fuzzer",
    srcs = ["fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":targets"],
)

tracer_test(
    name = "fuzz_test",
    srcs = ["fuzz_test.cc"],
    data = glob(["found/*"]),
    tags = ["no_tsan"],  # its ring races on purpose
    deps = [":targets"],
)
