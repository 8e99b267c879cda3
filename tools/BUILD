package(default_visibility = ["//visibility:public"])

# .bazelrc sets both, so a workspace that depends on this one gets neither.
config_setting(
    name = "in_own_workspace",
    define_values = {"workspace": "tracer"},
)

config_setting(
    name = "test_points_on",
    define_values = {"test_points": "on"},
)

exports_files(["python.sh"])
