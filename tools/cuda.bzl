"""Targets that need the CUDA toolkit."""

load("@system//:cuda.bzl", "HAS_CUDA")

def with_cuda(items):
    """`items` where the CUDA toolkit is installed, else none."""
    return items if HAS_CUDA else []
