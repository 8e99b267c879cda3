"""Another Bazel workspace that depends on the client."""

import os

from clean_root import SOURCE
from harness import Case, main


class DependentTest(Case):
    def test_it_builds_with_no_other_library_and_no_test_points(self):
        bazel = [
            "bazel",
            "--batch",
            f"--output_base={self.dir}/out",
            f"--bazelrc={SOURCE}/.bazelrc.local",
        ]
        env = {key: os.environ[key] for key in ("HOME", "JAVA_HOME") if key in os.environ}
        self.run_program(
            *(*bazel, "build", "--disk_cache=", f"--symlink_prefix={self.dir}/built-", "//:hello"),
            "--experimental_no_product_name_out_symlink",
            cwd=SOURCE / "examples/bazel",
            env=env,
        )
        self.assertFalse((self.dir / "out/external/system").exists())
        env = {"TRACER_KILL_AT": "before_hello"}
        self.ctl("run", "-o", "x.trace", "--", self.dir / "built-bin/hello", env=env)
        self.assertIn("done", self.names("x.trace"))


main()
