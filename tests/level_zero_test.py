"""The Level Zero adapter and the zet functions, under the real loader with a test driver."""

import subprocess
import sys
from collections import Counter

from harness import EXAMPLES, PROGRAMS, ROOT, Case, main, wait_for

TOUR = PROGRAMS / "ze_tour"


class LevelZeroTest(Case):
    def setUp(self):
        super().setUp()
        self.env["ZE_ENABLE_ALT_DRIVERS"] = str(PROGRAMS / "ze_driver.so")
        self.env["LD_LIBRARY_PATH"] = str(ROOT / "dist/lib")

    def trace(self, *command, **options):
        self.result = self.ctl("run", "-f", "-o", "x.trace", "--", *command, **options)
        return self.events("x.trace", "--kind", "device")

    def assert_inside_their_launches(self, work):
        """The driver runs work within the call that submits it, so that is the truth."""
        calls = {e["ts_ns"]: e for e in self.events("x.trace", "--kind", "span")}
        error = self.info("x.trace")["devices"][0]["clock_error_ns"]
        self.assertLess(error, 100_000)
        for event in work:
            call = calls[event["launch"]["ts_ns"]]
            self.assertGreaterEqual(event["ts_ns"], call["ts_ns"])
            self.assertLessEqual(
                event["ts_ns"] + event["dur_ns"], call["ts_ns"] + call["dur_ns"] + error
            )

    def test_an_immediate_list_across_a_wrap_with_both_meanings_of_resolution(self):
        for driver in ({}, {"ZE_TEST_OLD_DRIVER": "1"}):
            work = self.trace(TOUR, "immediate", 500, env=driver | {"ZE_TEST_WORK_US": "2000"})
            self.assertEqual(
                [event["name"] for event in work], ["unsignalled", "memory_copy"] * 500 + ["last"]
            )
            self.assert_inside_their_launches(work)
            # The shortest, since the driver may be preempted.
            self.assertAlmostEqual(
                min(e["dur_ns"] for e in work if e["name"] == "unsignalled"), 2e6, delta=2e4
            )
            self.assertEqual(
                [(e["args"].get("bytes"), e["launch"]["stack"]) for e in work[:2]],
                [(None, ["solve"]), (4, ["solve"])],
            )
        results = Counter(
            e["args"]["result"] for e in self.events("x.trace", "--name", "*LaunchKernel")
        )
        self.assertEqual(results, {0: 501, 0x78000008: 1})
        self.assertEqual(self.stats("x.trace")["zeEventQueryStatus"]["count"], 500)

    def test_each_run_of_a_regular_list_is_one_launch_of_its_kernels(self):
        work = self.trace(TOUR, "regular", 50, env={"ZE_TEST_WORK_US": "20"})
        self.assertEqual([event["name"] for event in work], ["first", "second"] * 50)
        self.assertEqual(set(Counter(event["launch"]["ts_ns"] for event in work).values()), {2})
        self.assertEqual(work[0]["launch"]["name"], "zeCommandQueueExecuteCommandLists")
        self.assert_inside_their_launches(work)

    def test_commands_whose_stamps_cannot_be_read_are_counted(self):
        self.assertEqual(
            [event["name"] for event in self.trace(TOUR, "untimeable", 5)], ["first"] * 5
        )
        self.assertEqual(self.info("x.trace")["dropped"], 10)

    def test_finished_work_arrives_while_the_program_hangs(self):
        self.record()
        self.spawn(TOUR, "hang", env=self.json("env"), stdin=subprocess.PIPE)
        wait_for(lambda: self.names("--kind", "device") == ["finished"])

    def test_a_program_that_finds_the_loader_with_dlopen(self):
        script = "from ctypes import *; z = CDLL('libze_loader.so.1'); z.zeInit(0); z.zeDriverGet(byref(c_int()), None)"
        self.trace(sys.executable, "-c", script)
        self.assertEqual(self.names("x.trace"), ["zeDriverGet"])

    def test_the_zet_functions_check_their_arguments(self):
        self.run_program(TOUR, "tracer-arguments")

    def test_a_tool_hangs_its_callbacks_beside_ours(self):
        flags = [f"-I{ROOT}/dist/include", f"-L{ROOT}/dist/lib", "-ltracer_zet", "-lze_loader"]
        self.run_program(
            "gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", EXAMPLES / "zet_tool.c", *flags
        )
        self.trace("./a.out")
        for result in (self.result, self.run_program("./a.out")):
            self.assertEqual(result.stdout, "call 1 gave 0, with 1 devices\n")
        self.assertEqual(self.stats("x.trace")["zeDeviceGet"]["count"], 3)


main()
