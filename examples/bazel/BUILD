cc_binary(
    name = "hello",
    srcs = ["hello.c"],
    deps = ["@tracer//client:tracer"],
)
