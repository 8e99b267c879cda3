load("//tools:cuda.bzl", "with_cuda")
load("//tools:python.bzl", "end_to_end_test")

# These load our libraries into programs that have no sanitizer.
UNSANITIZED = [
    "atrace_test",
    "cuda_test",
    "docs_test",
    "exports_test",
    "headers_test",
    "level_zero_test",
    "nvtx_test",
    "odla_test",
    "omnitrace_test",
    "opencl_test",
    "python_test",
    "questions_test",
]

# TSan turns vfork into fork, and calls signal handlers late, with no signal frame.
UNFIT_FOR_TSAN = ["life_test"]

NEED_CUDA_HEADERS = [
    "cuda_test.py",
    "nvtx_test.py",
]

[end_to_end_test(
    name = name,
    tags = ["no_asan", "no_tsan"] if name in UNSANITIZED else ["no_tsan"] if name in UNFIT_FOR_TSAN else [],
) for name in [source[:-len(".py")] for source in glob(
    ["*_test.py"],
    exclude = NEED_CUDA_HEADERS,
) + with_cuda(NEED_CUDA_HEADERS)]]

filegroup(
    name = "everything",
    srcs = glob([
        "*.py",
        "released/**",
    ]) + [
        "//:dist",
        "//examples",
        "//packaging:install.sh",
        "//packaging:wheel.sh",
        "//tests/programs",
    ],
)
