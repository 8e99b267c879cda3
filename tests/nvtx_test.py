"""The NVTX adapter, under NVIDIA's headers."""

from harness import PROGRAMS, Case, main


class NvtxTest(Case):
    def test_ranges_marks_domains_strings_and_payloads(self):
        result = self.ctl("run", "-o", "x.trace", "--", PROGRAMS / "nvtx_tour")
        self.assertEqual(result.stdout, self.run_program(PROGRAMS / "nvtx_tour").stdout)
        events = self.events("x.trace")
        self.assertEqual(
            [(e["category"], e["name"], "dur_ns" in e, e.get("args")) for e in events],
            [
                ("nvtx", "outer", True, None),
                ("nvtx", "wide é", False, None),
                ("nvtx", "", False, None),
                ("nvtx.solver", "registered", True, {"payload": 2.5, "category": "io"}),
                ("nvtx.solver", "step", False, {"payload": -7, "category": 9}),
                ("nvtx", "across threads", True, None),
            ],
        )
        outer, step = events[0], events[4]
        self.assertLessEqual(outer["ts_ns"] + outer["dur_ns"], step["ts_ns"])
        self.assertEqual(outer["thread_name"], "main thread")

    def test_a_domain_can_be_selected(self):
        self.ctl("run", "--category", "nvtx.solver", "-o", "x.trace", "--", PROGRAMS / "nvtx_tour")
        self.assertEqual(self.names("x.trace"), ["registered", "step"])


main()
