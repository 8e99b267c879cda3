package(default_visibility = ["//:__pkg__"])

exports_files(
    [
        "install.sh",
        "wheel.sh",
    ],
    visibility = ["//tests:__pkg__"],
)

exports_files(glob([
    "*.bash",
    "*.conf",
    "cmake/*.cmake",
    "systemd/*.conf",
]))

filegroup(
    name = "units",
    srcs = glob(["systemd/tracerd*"]),
)

[genrule(
    name = template[:-len(".in")].replace("/", "_") + "_made",
    srcs = [
        template,
        "//base:version.h",
    ],
    outs = [template[:-len(".in")]],
    cmd = """version=$$(sed -n 's/.*kVersion.*"\\(.*\\)".*/\\1/p' $(location //base:version.h))
             sed "s/@VERSION@/$$version/" $(location %s) >$@""" % template,
) for template in glob([
    "*.in",
    "cmake/*.in",
])]

# The programs are sources, not tools, or all would be built a second time for the host.
[genrule(
    name = page + "_made",
    srcs = [program],
    outs = [page],
    cmd = "$(location %s) --man >$@" % program,
) for program, page in [
    ("//cli:tracectl", "tracectl.1"),
    ("//daemon:tracerd", "tracerd.8"),
]]
