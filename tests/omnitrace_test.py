"""libomnitrace.so and its other names, from programs that are built against the installed tree."""

from harness import EXAMPLES, PROGRAMS, Case, main
from pftrace import load


class OmnitraceTest(Case):
    def tour(self, library="-lomnitrace"):
        return self.build(PROGRAMS / "omnitrace_tour.c", library, compiler="mpicc.mpich")

    def written(self, pattern):
        return {path.name: [s["name"] for s in load(path)[0]] for path in self.dir.glob(pattern)}

    def test_the_example_leaves_its_file_at_exit_and_shows_its_annotations(self):
        self.record()
        self.run_program(self.build(EXAMPLES / "omnitrace.c", "-lomnitrace-user"))
        (names,) = self.written("omnitrace-omnitrace-output/*/perfetto-trace-*.proto").values()
        self.assertEqual(names, ["solve", "step", "step", "step"])
        self.assertEqual(
            [event["args"] for event in self.events("--name", "step")],
            [{"number": n, "method": "jacobi"} for n in range(3)],
        )

    def test_with_no_daemon_it_says_once_how_to_get_a_file(self):
        (line,) = self.run_program(self.tour(), "injected").stderr.splitlines()
        self.assertIn("tracectl run", line)

    def test_injected_calls_with_the_users_settings_and_no_file_overwritten(self):
        self.assertTrue(self.start_daemon())
        tour = self.tour()
        (self.dir / "omnitrace.cfg").write_bytes(b"# mine\r\nOMNITRACE_USE_PID = OFF\r\n")
        for _ in range(2):
            self.run_program(tour, "injected", env={"OMNITRACE_OUTPUT_PATH": "out/%tag%"})
        files = self.written("out/omnitrace_tour/*")
        self.assertEqual(set(files), {"perfetto-trace.proto", "perfetto-trace.1.proto"})
        for names in files.values():
            self.assertEqual(names, ["outer", "inner", "", "user"])

    def test_configure_under_the_later_name(self):
        self.assertTrue(self.start_daemon())
        env = {"ROCPROFSYS_PERFETTO_FILE": str(self.dir / "x.proto"), "ROCPROFSYS_USE_PID": "0"}
        self.run_program(self.tour("-lrocprof-sys-user"), "configured", env=env)
        self.assertEqual(self.written("*.proto"), {"x.proto": ["kept", "restored"]})

    def check_ranks(self, *source):
        self.assertEqual(
            self.written("omnitrace-*/*/*"),
            {f"perfetto-trace.{n}.proto": [f"r{n}"] for n in range(4)},
        )
        self.assertEqual(
            [self.names(*source, "--rank", n) for n in range(4)], [[f"r{n}"] for n in range(4)]
        )

    def test_four_ranks_under_the_daemon(self):
        self.record()
        self.run_program("mpirun.mpich", "-n", 4, self.tour(), "ranks")
        self.check_ranks()

    def test_four_ranks_inside_tracectl_run(self):
        self.ctl("run", "-o", "x.trace", "--", "mpirun.mpich", "-n", 4, self.tour(), "ranks")
        self.check_ranks("x.trace")


main()
