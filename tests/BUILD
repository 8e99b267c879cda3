load("//tools:python.bzl", "end_to_end_test")

# These load our libraries into programs that have no sanitizer.
UNSANITIZED = [
    "cuda_test",
    "headers_test",
    "level_zero_test",
    "nvtx_test",
    "opencl_test",
]

[end_to_end_test(
    name = name,
    tags = ["no_asan", "no_tsan"] if name in UNSANITIZED else [],
) for name in [source[:-len(".py")] for source in glob(["*_test.py"])]]

filegroup(
    name = "everything",
    srcs = glob(["*.py"]) + [
        "//:dist",
        "//examples:api_client.py",
        "//examples:device",
        "//examples:hello",
        "//examples:hello.c",
        "//examples:pipeline",
        "//examples:pipeline.cc",
        "//examples:saxpy",
        "//tests/programs",
    ],
)
