"""The C++ rules with this project's warnings and defaults.

Other workspaces load this with //client, so it must not load from @system.
"""

_COPTS = [
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
    # Under -fPIC, gcc would otherwise inline no function that another file can call.
    "-fno-semantic-interposition",
] + select({
    "//tools:in_own_workspace": ["-Werror"],
    "//conditions:default": [],
})

_TEST_POINTS = select({
    "//tools:test_points_on": ["TRACER_TEST_POINTS"],
    "//conditions:default": [],
})

def tracer_library(name, copts = [], test_points = False, **attrs):
    """A library. With `test_points`, its TRACER_TEST_POINTs work outside release builds."""
    native.cc_library(
        name = name,
        copts = _COPTS + copts,
        local_defines = _TEST_POINTS if test_points else [],
        linkstatic = True,
        **attrs
    )

def tracer_binary(name, copts = [], linkopts = [], **attrs):
    native.cc_binary(
        name = name,
        copts = _COPTS + copts,
        linkopts = ["-Wl,--as-needed"] + linkopts,
        **attrs
    )

def tracer_test(name, deps = [], copts = [], **attrs):
    native.cc_test(
        name = name,
        # Tests are mostly macros, which are slow to optimise and gain nothing from it.
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"] + copts,
        deps = deps + ["@system//:gtest"],
        **attrs
    )

def tracer_shared_library(name, exports, deps, linkopts = [], **attrs):
    """A shared library that exports only what the version script `exports` lists."""
    tracer_binary(
        name = name,
        linkshared = True,
        deps = deps + [exports],
        # Gold, Bazel's choice, gives local thread-local variables each other's places.
        features = ["-supports_start_end_lib"],
        linkopts = linkopts + [
            "-fuse-ld=bfd",
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,-soname," + name,
        ],
        **attrs
    )

def existing_binaries():
    """The programs and shared libraries that the package has declared so far."""
    return [name for name, rule in native.existing_rules().items() if rule["kind"] == "cc_binary"]
