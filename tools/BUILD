config_setting(
    name = "test_points_off",
    define_values = {"test_points": "off"},
    visibility = ["//visibility:public"],
)

exports_files(["python.sh"])
