"""Runs a Python file as a test, with the distribution's interpreter and so with its packages."""

def end_to_end_test(name, **attrs):
    native.sh_test(
        name = name,
        size = "large",
        srcs = ["//tools:python.sh"],
        args = ["%s/%s.py" % (native.package_name(), name)],
        data = [":everything"],
        **attrs
    )
