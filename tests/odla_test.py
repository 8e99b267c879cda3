"""libtracer_odla.so, from programs that are built against the installed tree."""

from harness import EXAMPLES, PROGRAMS, Case, main
from pftrace import load


class OdlaTest(Case):
    def play(self, scene):
        self.assertTrue(self.start_daemon())
        tour = self.build(PROGRAMS / "odla_tour.c", "-ltracer_odla", "-ltracer")
        return self.run_program(tour, scene, text=False).stdout

    def test_bad_handles_and_calls_out_of_order_are_refused(self):
        self.play("refusals")

    def test_each_device_has_its_own_window_and_items(self):
        (self.dir / "first.trace").write_bytes(self.play("overlap"))
        self.assertEqual(self.names("first.trace"), ["first only", "of a", "both"])
        self.assertEqual(self.names("second.trace"), ["both", "second only"])
        self.assertEqual(
            [s["name"] for s in load(self.dir / "second.data")[0]], ["both", "second only"]
        )

    def test_the_example_holds_only_the_opencl_work_in_its_window(self):
        program = self.build(EXAMPLES / "odla.c", "-ltracer_odla", "-lOpenCL")
        self.assertIn("tracerd", self.run_program(program, status=1).stderr)
        self.assertTrue(self.start_daemon())
        for _ in range(5):
            self.run_program(program, env=self.json("env"))
            self.assertEqual(
                [event["args"]["bytes"] for event in self.events("odla.trace", "--kind", "device")],
                [2000],
            )
            self.assertEqual(
                self.names("odla.trace", "--kind", "span"), ["clEnqueueFillBuffer", "clFinish"]
            )


main()
