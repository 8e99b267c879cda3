"""Makes the distribution's libraries into targets such as @system//:grpc."""

# The archives are linked in: shared gRPC and Abseil add about 20 ms to each start of tracectl,
# and an installed tree should run wherever it is copied.
_ARCHIVES = {
    "absl": struct(
        packages = [
            "absl_cleanup",
            "absl_flat_hash_map",
            "absl_flat_hash_set",
            "absl_random_random",
            "absl_statusor",
            "absl_str_format",
            "absl_strings",
            "absl_synchronization",
            "absl_time",
        ],
        extra = [],
    ),
    # The API is served on a Unix socket only, so TLS is left out. gRPC's .pc file omits `extra`.
    "grpc": struct(
        packages = ["grpc++_unsecure", "protobuf", "re2", "libcares", "zlib"],
        extra = ["-lupb", "-laddress_sorting"],
    ),
    "gtest": struct(packages = ["gmock_main"], extra = []),
    "protobuf": struct(packages = ["protobuf", "zlib"], extra = []),
    "sqlite": struct(packages = ["sqlite3"], extra = []),
    "xxhash": struct(packages = ["libxxhash"], extra = []),
    "zlib": struct(packages = ["zlib"], extra = []),
    "zstd": struct(packages = ["libzstd"], extra = []),
}

_SHARED = {
    "level_zero": "libze_loader",
    "lttng_ust": "lttng-ust",
    "opencl": "OpenCL",
}

_PART_OF_LIBC = ["-ldl", "-lm", "-lpthread", "-lrt"]

def _link_flags(ctx, arguments):
    result = ctx.execute(["pkg-config", "--libs-only-l"] + arguments)
    if result.return_code != 0:
        fail("%s\nRun ./dev setup to install the packages that the build needs." % result.stderr)
    return [flag for flag in result.stdout.strip().split(" ") if flag]

def _library(name, linkopts):
    return "cc_library(name = %r, linkopts = %r)" % (name, linkopts)

def _cuda(ctx):
    """Defines the toolkit's targets, and HAS_CUDA, which is false if it is not there."""
    home = ctx.os.environ.get("CUDA_HOME", "/usr/local/cuda")
    roots = [root for root in [home, home + "/extras/CUPTI"] if ctx.path(root + "/include/cupti.h").exists]
    ctx.file("cuda.bzl", "HAS_CUDA = %r\n" % bool(roots))
    if not roots:
        return []
    ctx.symlink(home + "/include", "cuda")
    ctx.symlink(roots[0] + "/include", "cupti")
    libraries = roots[0] + "/lib64"
    return [
        "cc_library(name = 'cuda_headers', hdrs = glob(['cu*/**/*.h', 'cu*/**/*.hpp']), " +
        "includes = ['cuda', 'cupti'])",
        "cc_library(name = 'cupti', deps = [':cuda_headers'], linkopts = %r)" %
        ["-L" + libraries, "-Wl,-rpath," + libraries, "-lcupti"],
    ]

def _system_libraries(ctx):
    targets = ['package(default_visibility = ["//visibility:public"])']
    for name, library in _ARCHIVES.items():
        flags = _link_flags(ctx, ["--static"] + library.packages) + library.extra
        archives = {flag: None for flag in flags if flag not in _PART_OF_LIBC}.keys()
        group = ["-Wl", "--push-state", "-Bstatic", "--start-group"] + archives
        targets.append(_library(name, [",".join(group + ["--end-group", "--pop-state"])]))
    for name, package in _SHARED.items():
        targets.append(_library(name, _link_flags(ctx, [package])))
    targets.append(
        "cc_library(name = 'grpc_reflection', deps = [':grpc'], " +
        "linkopts = ['-l:libgrpc++_reflection.a'])",
    )
    ctx.file("BUILD", "\n".join(targets + _cuda(ctx)) + "\n")

system_libraries = repository_rule(
    implementation = _system_libraries,
    environ = ["CUDA_HOME"],
    local = True,
)
