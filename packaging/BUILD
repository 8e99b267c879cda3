exports_files(["install.sh"])

genrule(
    name = "pkg_config",
    srcs = [
        "tracer.pc.in",
        "//base:version.h",
    ],
    outs = ["tracer.pc"],
    cmd = """version=$$(sed -n 's/.*kVersion.*"\\(.*\\)".*/\\1/p' $(location //base:version.h))
             sed "s/@VERSION@/$$version/" $(location tracer.pc.in) >$@""",
    visibility = ["//:__pkg__"],
)
