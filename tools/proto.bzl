"""Generates C++ from a .proto file with the distribution's protoc."""

def tracer_proto(name, src, visibility):
    """Defines `name` (the messages) and `name`_grpc (the service)."""
    stem = src[:-len(".proto")]
    root = native.package_name()
    native.genrule(
        name = name + "_generated",
        srcs = [src],
        outs = [stem + end for end in [".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc"]],
        cmd = "protoc -I %s --cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) " % root +
              "--plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin) $<",
    )
    native.cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        includes = ["."],
        linkstatic = True,
        deps = ["@system//:protobuf"],
        visibility = visibility["messages"],
    )
    native.cc_library(
        name = name + "_grpc",
        srcs = [stem + ".grpc.pb.cc"],
        hdrs = [stem + ".grpc.pb.h"],
        linkstatic = True,
        deps = [name, "@system//:grpc"],
        visibility = visibility["service"],
    )
