"""The CUDA adapter, with CUPTI's real record reader and a stand-in for the driver."""

import subprocess
from collections import Counter

from harness import PROGRAMS, Case, Puppet, main, wait_for


class CudaTest(Case):
    def program(self, **env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return Puppet(self.spawn(PROGRAMS / "fake_cuda", env=self.json("env") | env, **pipes))

    def work(self, *lines):
        self.ctl("run", "-o", "x.trace", "--", PROGRAMS / "fake_cuda", input="\n".join(lines))
        return self.events("x.trace", "--kind", "device")

    def test_kernels_copies_memsets_graphs_and_waits(self):
        work = self.work("tour")
        kernel = "saxpy(float*)"
        self.assertEqual(
            Counter(
                (e["name"], e.get("launch", {}).get("name"), e["queue"])
                for e in work
                if "dur_ns" in e
            ),
            {
                ("Memcpy HtoD", "cudaMemcpyAsync", 7): 1,
                ("Memset", "cudaMemset", 7): 1,
                (kernel, "cudaLaunchKernel", 7): 1,
                (kernel, "cuLaunchKernel", 7): 1,
                (kernel, "cudaGraphLaunch", 7): 500,
                ("Stream Sync", None, 7): 1,
            },
        )
        self.assertEqual(
            (work[0]["args"], work[0]["launch"]["stack"]), ({"bytes": 4096}, ["solve"])
        )
        self.assertEqual(work[10]["args"], {"grid_x": 4, "block_x": 32, "graph": 9})
        calls = self.events("x.trace", "--name", "cudaLaunchKernel")
        self.assertEqual([call["args"]["result"] for call in calls], [0, 0, 0, 9])

    def test_cuptis_dropped_count_and_untimed_records(self):
        self.assertEqual(
            sorted("impossible" in event for event in self.work("overflow", "untimed")),
            [False, True],
        )
        self.assertEqual(self.info("x.trace")["dropped"], 42)

    def test_a_clock_that_is_early_is_corrected_as_a_whole_and_the_error_says_so(self):
        work = self.work("early")
        self.assertEqual(
            [e["ts_ns"] >= e["launch"]["ts_ns"] and "dur_ns" in e for e in work], [True] * 100
        )
        self.assertGreater(self.info("x.trace")["devices"][0]["clock_error_ns"], 40_000)

    def test_cupti_is_held_only_while_recording_and_work_arrives_while_the_program_runs(self):
        self.start_daemon()
        self.ctl("start", "other", "--exclude-category", "cuda")
        program = self.program()
        wait_for(lambda: program.do("held") == "0.")
        self.ctl("start")
        wait_for(lambda: program.do("held") == "1.")
        program.do("tour")
        wait_for(lambda: len(self.events("--kind", "device")) == 505)
        self.ctl("stop")
        wait_for(lambda: program.do("held") == "0.")

    def test_another_profiler_is_named_and_the_programs_own_events_go_on(self):
        self.record()
        program = self.program(FAKE_CUPTI_TAKEN="1")
        program.do("tour")
        self.assertEqual(self.names(), ["solve"])
        self.assertIn("another profiler holds CUPTI", self.ctl("status").stdout)
        self.assertIn("another profiler holds CUPTI", self.ctl("info").stdout)


main()
