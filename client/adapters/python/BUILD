load("//tools:cc.bzl", "tracer_shared_library")

package(default_visibility = ["//:__pkg__"])

tracer_shared_library(
    name = "_native.abi3.so",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    copts = [
        "-fno-plt",
        "-fvisibility=hidden",
    ],
    exports = "exports.lds",
    deps = [
        "//client:tracer",
        "@system//:python_headers",
    ],
)

filegroup(
    name = "package",
    srcs = glob(
        ["tracerd/*"],
        exclude = ["**/__pycache__"],
    ) + ["_native.abi3.so"],
)

genrule(
    name = "stubs",
    srcs = ["//proto:sources"],
    outs = ["v1/__init__.py"] + [
        "v1/%s_pb2%s" % (name, ending)
        for name in ("answers", "tracer")
        for ending in (".py", ".pyi", "_grpc.py")
    ],
    cmd = """
        made=$$(mktemp -d)
        protoc -I proto --python_out=$$made --pyi_out=$$made --grpc_out=$$made \\
            --plugin=protoc-gen-grpc=$$(command -v grpc_python_plugin) $(SRCS)
        mv $$made/tracer/v1/* $(RULEDIR)/v1/ && rm -r $$made && touch $(location v1/__init__.py)
        sed -i -E 's/^from tracer\\.v1 /from tracerd.v1 /; s/tracer(\\.v1\\.\\w+_pb2)/tracerd\\1/' $(OUTS)
    """,
)
