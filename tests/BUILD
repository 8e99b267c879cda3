load("//tools:python.bzl", "end_to_end_test")

[end_to_end_test(name = source[:-len(".py")]) for source in glob(["*_test.py"])]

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
