"""Generates C++ from .proto files with the distribution's protoc."""

def _ending(srcs, text):
    return [src[:-len(".proto")] + text for src in srcs]

def tracer_proto(name, srcs, service_deps, visibility):
    """Defines `name` (the messages) and `name`_grpc (the services)."""
    native.genrule(
        name = name + "_generated",
        srcs = srcs,
        outs = _ending(srcs, ".pb.h") + _ending(srcs, ".pb.cc") + _ending(srcs, ".grpc.pb.h") + _ending(srcs, ".grpc.pb.cc"),
        cmd = "protoc -I %s --cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) " % native.package_name() +
              "--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin) $(SRCS)",
    )
    native.cc_library(
        name = name,
        srcs = _ending(srcs, ".pb.cc"),
        hdrs = _ending(srcs, ".pb.h"),
        includes = ["."],
        linkstatic = True,
        deps = ["@system//:protobuf"],
        visibility = visibility["messages"],
    )
    native.cc_library(
        name = name + "_grpc",
        srcs = _ending(srcs, ".grpc.pb.cc"),
        hdrs = _ending(srcs, ".grpc.pb.h"),
        linkstatic = True,
        deps = [name, "@system//:grpc"] + service_deps,
        visibility = visibility["service"],
    )
