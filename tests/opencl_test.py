"""The OpenCL layer, on PoCL."""

from harness import EXAMPLES, PROGRAMS, Case, main


class OpenClTest(Case):
    def test_every_kernel_of_clpeak_is_stored_and_follows_its_launch(self):
        self.ctl("run", "-o", "x.trace", "--", "clpeak", "--kernel-latency")
        events = self.events("x.trace")
        kernels = [event for event in events if event["kind"] == "device"]
        launches = {e["ts_ns"] for e in events if e["name"] == "clEnqueueNDRangeKernel"}
        self.assertEqual(len(kernels), 20002)
        self.assertEqual({kernel["launch"]["ts_ns"] for kernel in kernels}, launches)
        self.assertEqual([k for k in kernels if "dur_ns" not in k or k["ts_ns"] < k["launch"]["ts_ns"]], [])
        # Each ends within the wait that follows it; the first two share one.
        error = self.info("x.trace")["devices"][0]["clock_error_ns"]
        waits = [e["ts_ns"] + e["dur_ns"] + error for e in events if e["name"] == "clFinish"]
        self.assertEqual([k for k, end in zip(kernels[1:], waits) if k["ts_ns"] + k["dur_ns"] > end], [])

    def test_a_static_client_and_the_layer_share_one_timeline(self):
        result = self.ctl("run", "-o", "x.trace", "--", EXAMPLES / "saxpy")
        self.assertEqual(result.stdout, "15\n")
        work = [(e["name"], e["launch"]["stack"], e.get("args")) for e in self.events("x.trace", "--kind", "device")]
        copy = (["solve"], {"bytes": 4096})
        kernel = ("saxpy", ["solve", "step"], None)
        self.assertEqual(work, [("write_buffer", *copy), kernel, kernel, kernel, ("read_buffer", *copy)])

    def test_the_program_sees_what_it_sees_without_the_layer(self):
        plain = self.run_program(PROGRAMS / "opencl_probe").stdout
        self.assertEqual(self.ctl("run", "-o", "x.trace", "--", PROGRAMS / "opencl_probe").stdout, plain)
        work = ["fill_buffer", "copy_buffer", "map_buffer", "unmap_mem_object"]
        self.assertEqual(self.names("x.trace", "--kind", "device"), work * 4)
        failed = [event for event in self.events("x.trace") if "error" in event.get("args", {})]
        self.assertEqual([event["args"]["error"] for event in failed], [-30] * 4)


main()
