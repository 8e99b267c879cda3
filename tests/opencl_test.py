"""The OpenCL layer, on PoCL."""

import json
import subprocess
import sys
from collections import Counter

from harness import EXAMPLES, PROGRAMS, ROOT, Case, Puppet, main

TOUR = PROGRAMS / "opencl_tour"
PYOPENCL = """
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
a = pyopencl.array.to_device(queue, numpy.ones(1000, numpy.float32))
print(pyopencl.array.sum(a * a).get())
"""


def log_rows(path):
    return [
        line.split(" | ") for line in path.read_text().splitlines() if not line.startswith("DEP")
    ]


class OpenClCase(Case):
    def trace(self, *command, **options):
        """Returns the device events."""
        self.result = self.ctl("run", "-f", "-o", "x.trace", "--", *command, **options)
        return self.events("x.trace", "--kind", "device")

    def assert_match_pocls_log(self, work):
        """In count and kind, and in duration to the nanosecond or to the fitted drift."""
        rows = log_rows(self.dir / "pocl_trace_events.log")
        starts = {row[1]: int(row[0]) for row in rows if row[5] == "running"}
        ended = sorted((int(row[1].split()[-1]), row) for row in rows if row[5] == "complete")
        work = sorted(work, key=lambda event: event["launch"]["id"])
        self.assertEqual(
            [e["name"] for e in work], [row[-1].partition("name=")[2] or row[4] for _, row in ended]
        )
        for event, (_, row) in zip(work, ended):
            self.assertAlmostEqual(
                event["dur_ns"], int(row[0]) - starts[row[1]], delta=1 + event["dur_ns"] / 1000
            )
            times = [
                event["launch"]["ts_ns"],
                event["queued_ns"],
                event.get("submitted_ns", event["ts_ns"]),
                event["ts_ns"],
            ]
            self.assertEqual(times, sorted(times))


class RealProgramsTest(OpenClCase):
    def test_every_kernel_of_clpeak_is_stored_and_follows_its_launch(self):
        kernels = self.trace("clpeak", "--kernel-latency", env={"POCL_TRACING": "text"})
        self.assertEqual(len(kernels), 20002)
        self.assert_match_pocls_log(kernels)
        launches = self.events("x.trace", "--name", "clEnqueueNDRangeKernel")
        self.assertEqual(
            {kernel["launch"]["ts_ns"] for kernel in kernels}, {e["ts_ns"] for e in launches}
        )
        # Each ends within the wait that follows it; the first two share one.
        error = self.info("x.trace")["devices"][0]["clock_error_ns"]
        waits = [
            e["ts_ns"] + e["dur_ns"] + error for e in self.events("x.trace", "--name", "clFinish")
        ]
        self.assertEqual(
            [k for k, end in zip(kernels[1:], waits) if k["ts_ns"] + k["dur_ns"] > end], []
        )

    def test_pyopencl(self):
        self.assert_match_pocls_log(
            self.trace(sys.executable, "-c", PYOPENCL, env={"POCL_TRACING": "text"})
        )
        self.assertEqual(self.result.stdout, "1000.0\n")
        self.assertLessEqual(
            {"clGetPlatformIDs", "clCreateBuffer", "clSetKernelArg", "clReleaseEvent"},
            set(self.stats("x.trace")),
        )


class CornersTest(OpenClCase):
    def test_a_static_client_and_the_layer_share_one_timeline(self):
        work = [
            (e["name"], e["launch"]["stack"], e["args"]) for e in self.trace(EXAMPLES / "saxpy")
        ]
        self.assertEqual(self.result.stdout, "15\n")
        copy = (["solve"], {"bytes": 4096})
        kernel = ("saxpy", ["solve", "step"], {"global_x": 1024})
        self.assertEqual(
            work, [("write_buffer", *copy), kernel, kernel, kernel, ("read_buffer", *copy)]
        )

    def test_the_program_sees_what_it_sees_without_the_layer(self):
        work = [event["name"] for event in self.trace(PROGRAMS / "opencl_probe")]
        self.assertEqual(self.result.stdout, self.run_program(PROGRAMS / "opencl_probe").stdout)
        self.assertEqual(work, ["fill_buffer", "copy_buffer", "map_buffer", "unmap_mem_object"] * 4)
        results = [
            event["args"]["result"]
            for event in self.events("x.trace", "--name", "clEnqueueCopyBuffer")
        ]
        self.assertEqual(results, [0, -30] * 4)

    def test_wait_lists_user_events_and_an_out_of_order_queue(self):
        free, held, last = self.trace(TOUR, "dependencies")
        self.assertEqual([e["launch"]["id"] for e in (held, free, last)], [2, 3, 4])
        self.assertEqual(
            [e["launch"].get("waits_for") for e in (held, free, last)], [[1], None, [2, 3]]
        )
        self.assertEqual(free["args"], {"global_x": 8, "global_y": 4, "local_x": 2, "local_y": 1})

    def test_a_failed_command_has_its_status_and_no_duration(self):
        (failed,) = self.trace(TOUR, "failure")
        self.assertLess(failed["status"], 0)
        self.assertNotIn("dur_ns", failed)

    def test_images_and_shared_virtual_memory(self):
        work = [(event["name"], event["args"]["bytes"]) for event in self.trace(TOUR, "memory")]
        images = [("fill_image", 32), ("write_image", 32), ("copy_image_to_buffer", 32)]
        self.assertEqual(work, [*images, ("svm_memfill", 48), ("svm_memcpy", 16)])

    def test_command_buffers(self):
        work = [
            (event["name"], event["launch"]["name"], event["queue"])
            for event in self.trace(TOUR, "command-buffer")
        ]
        self.assertEqual(work, [("command_buffer_khr", "clEnqueueCommandBufferKHR", 1)] * 2)

    def test_several_devices_sub_devices_and_threads(self):
        for scenario, env in (
            ("devices", {"POCL_DEVICES": "pthread basic"}),
            ("sub-devices", {"POCL_MAX_PTHREAD_COUNT": "2"}),
        ):
            work = [event for event in self.trace(TOUR, scenario, env=env) if "dur_ns" in event]
            counts = Counter(
                (event["device_index"], event["queue"], event["launch"]["tid"]) for event in work
            )
            self.assertEqual(
                [(key[:2], count) for key, count in sorted(counts.items())],
                [((0, 1), 500), ((1, 2), 500)],
            )

    def test_work_in_flight_at_exit(self):
        self.assertEqual(len(self.trace(TOUR, "in-flight")), 1)
        self.assertEqual(self.stats("x.trace")["clEnqueueNDRangeKernel"]["count"], 2)

    def test_a_session_that_starts_mid_run_under_the_variables_of_env(self):
        self.start_daemon()
        script = f'eval "$({self.bin}/tracectl env)" && exec {TOUR} on-demand'
        program = Puppet(
            self.spawn("sh", "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        program.do("", "")
        self.ctl("start")
        program.do("", "", "")
        self.assertEqual(
            ["dur_ns" in event for event in self.events("--kind", "device")], [True] * 3
        )


class TracersTest(OpenClCase):
    def test_text_writes_what_pocl_writes(self):
        env = {
            "POCL_TRACING": "text",
            "TRACER_OPENCL_TRACERS": " Text ,collector",
            "TRACER_OPENCL_TEXT_FILE": "ours.log",
        }
        self.assertEqual(len(self.trace(EXAMPLES / "saxpy", env=env)), 5)

        def without_ids(name):
            return sorted(
                [cell.split(" ID ")[0] for cell in row[:2] + row[4:]]
                for row in log_rows(self.dir / name)
            )

        self.assertEqual(without_ids("ours.log"), without_ids("pocl_trace_events.log"))

    def test_text_alone_needs_no_daemon_and_has_a_filter(self):
        env = self.json("env") | {
            "TRACER_OPENCL_TRACERS": "text,cq",
            "TRACER_OPENCL_TEXT_FILTER": "running",
        }
        self.assertIn('skipping "cq"', self.run_program(TOUR, "dependencies", env=env).stderr)
        (log,) = self.dir.glob("tracer_opencl_events.*.log")
        self.assertEqual([row[5] for row in log_rows(log)], ["running"] * 3)
        self.assertIn("DEP | EV ID 3 -> EV ID 4\n", log.read_text())

    def statuses_seen_by_the_example(self, scenario):
        include = f"-I{ROOT}/dist/include"
        self.run_program(
            "gcc",
            "-shared",
            "-fPIC",
            include,
            EXAMPLES / "opencl_tracer.c",
            "-lOpenCL",
            "-o",
            "mine.so",
        )
        self.trace(TOUR, scenario, env={"TRACER_OPENCL_TRACERS": "collector,./mine.so"})
        self.assertNotIn("clGetEventProfilingInfo", self.stats("x.trace"))
        seen = {}
        for _, event, _, status, _, ns, _ in map(str.split, self.result.stdout.splitlines()):
            seen.setdefault(event, []).append(status + "+" * (ns != "0"))
        return sorted(" ".join(statuses) for statuses in seen.values())

    def test_a_tracer_of_ones_own_gets_each_status_once_and_in_order(self):
        self.assertEqual(
            self.statuses_seen_by_the_example("dependencies"), ["0"] + ["3 2 1 0+"] * 3
        )
        self.assertEqual(self.statuses_seen_by_the_example("failure"), ["-5", "3 -1"])


class EnvTest(Case):
    def test_variables_are_added_to_and_never_replaced(self):
        env = {
            "OPENCL_LAYERS": "/their/layer.so",
            "NVTX_INJECTION64_PATH": "/their/tool.so",
            "ASAN_OPTIONS": "x=1",
        }
        result = self.ctl(
            "env", "--json", "--adapters", "OpenCL,nvtx", "--adapters", "level-zero", env=env
        )
        ours = json.loads(result.stdout)
        self.assertRegex(ours["OPENCL_LAYERS"], "^/.*/libtracer_opencl.so:/their/layer.so$")
        self.assertEqual(
            set(ours), {"OPENCL_LAYERS", "LD_PRELOAD", "ZE_ENABLE_TRACING_LAYER", "ASAN_OPTIONS"}
        )
        self.assertTrue(ours["ASAN_OPTIONS"].startswith("x=1:"))
        self.assertIn("already names /their/tool.so", result.stderr)
        again = self.json("env", env=ours)
        self.assertEqual(
            [again[name] for name in ("OPENCL_LAYERS", "LD_PRELOAD")],
            [ours["OPENCL_LAYERS"], ours["LD_PRELOAD"]],
        )

    def test_adapters_can_be_left_out(self):
        self.assert_fails('"metal" is not opencl', "env", "--adapters", "metal")
        self.ctl("run", "--adapters", "none", "-o", "x.trace", "--", EXAMPLES / "saxpy")
        self.assertEqual(self.info("x.trace")["categories"], ["app"])


main()
