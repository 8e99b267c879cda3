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
        packages = ["grpc++_unsecure", "protobuf", "re2", "libcares"],
        extra = ["-lupb", "-laddress_sorting"],
    ),
    "protobuf": struct(packages = ["protobuf"], extra = []),
    "sqlite": struct(packages = ["sqlite3"], extra = []),
    "xxhash": struct(packages = ["libxxhash"], extra = []),
    "zstd": struct(packages = ["libzstd"], extra = []),
}

_SHARED = {
    "level_zero": "libze_loader",
    "opencl": "OpenCL",
    "prometheus": "prometheus-cpp-pull",
    "systemd": "libsystemd",
    "zlib": "zlib",
}

# Not asked of pkg-config, so that the product builds where they are not installed.
_FOR_TESTS = {
    "gtest": ["-lgmock_main", "-lgmock", "-lgtest"],
    "lttng_ust": ["-llttng-ust", "-llttng-ust-common"],
}

_NEVER_ARCHIVES = ["-ldl", "-lm", "-lpthread", "-lrt", "-lz"]

def _pkg_config(ctx, arguments):
    result = ctx.execute(["pkg-config"] + arguments)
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

def _python_headers(ctx):
    """The extension uses the stable ABI, so any version's will do."""
    ctx.symlink(_pkg_config(ctx, ["--cflags-only-I", "python3"])[0][len("-I"):], "python")
    return "cc_library(name = 'python_headers', hdrs = glob(['python/**']), includes = ['python'])"

def _system_libraries(ctx):
    targets = ['package(default_visibility = ["//visibility:public"])']
    for name, library in _ARCHIVES.items():
        flags = _pkg_config(ctx, ["--libs-only-l", "--static"] + library.packages) + library.extra
        archives = {flag: None for flag in flags if flag not in _NEVER_ARCHIVES}.keys()
        group = ["-Wl", "--push-state", "-Bstatic", "--start-group"] + archives
        targets.append(_library(name, [",".join(group + ["--end-group", "--pop-state"]), "-lz"]))
    targets += [_library(name, flags) for name, flags in _FOR_TESTS.items()]
    for name, package in _SHARED.items():
        targets.append(_library(name, _pkg_config(ctx, ["--libs-only-l", package])))
    targets.append(
        "cc_library(name = 'grpc_reflection', deps = [':grpc'], " +
        "linkopts = ['-l:libgrpc++_reflection.a'])",
    )
    ctx.file("BUILD", "\n".join(targets + [_python_headers(ctx)] + _cuda(ctx)) + "\n")

system_libraries = repository_rule(
    implementation = _system_libraries,
    environ = ["CUDA_HOME"],
    local = True,
)
