"""libascend_trace.so, from programs that are built against the installed tree."""

import re
import signal
import struct
import time

from harness import EXAMPLES, PROGRAMS, STRICT, Case, main, wait_for

TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\.\d{3} "


class AtraceTest(Case):
    def play(self, scene, **options):
        self.env["ASCEND_WORK_PATH"] = str(self.dir / "work")
        return self.run_program(
            self.build(PROGRAMS / "atrace_tour.c", "-lascend_trace"), scene, **options
        )

    def saved(self):
        """The kind of directory, the file's name and its lines without their times."""
        files = []
        for path in sorted(self.dir.glob("work/**/*.txt")):
            place = str(path.parent.relative_to(self.dir))
            kind = re.fullmatch(r"work/atrace/trace_\d+_\d+_\d{20}/(\w+)_event_\d+_\d{20}", place)[
                1
            ]
            self.assertEqual(
                (path.stat().st_mode & 0o027, path.parent.stat().st_mode & 0o027), (0, 0)
            )
            files.append(
                (
                    kind,
                    path.name,
                    [
                        re.fullmatch(TIME + "(.*)", line)[1]
                        for line in path.read_text().splitlines()
                    ],
                )
            )
        return files

    def test_bad_handles_and_arguments_get_the_originals_errors(self):
        self.play("refusals")

    def test_each_type_saves_its_latest_records_with_no_daemon(self):
        self.play("texts")
        self.assertEqual(
            self.saved(),
            [
                ("progress", "progress_tracer_.._up.txt", ["progress"]),
                (
                    "schedule",
                    "schedule_tracer_log.txt",
                    ["one", "two", "three", ("0123456789" * 7)[:63]],
                ),
                ("statistics", "statistics_tracer_sums.txt", ["statistics"]),
            ],
        )

    def test_exit_saves_the_last_ring_of_each_name(self):
        self.play("exit_saves")
        self.assertEqual(
            self.saved(),
            [
                ("exit", "schedule_tracer_live.txt", ["live"]),
                ("exit", "schedule_tracer_twice.txt", ["second"]),
            ],
        )

    def test_reports_stop_at_their_limit_and_the_last_ten_are_kept(self):
        self.play("reports")
        self.assertEqual([len(lines) for _, _, lines in self.saved()], list(range(3, 13)))

    def test_a_failed_save_says_so(self):
        (self.dir / "work").write_text("a file is in the way")
        self.assertIn("Not a directory", self.play("failed_save").stderr)

    def test_threads_never_tear_a_record(self):
        self.record()
        self.play("threads")
        lines = {line for _, _, lines in self.saved() for line in lines}
        self.assertTrue(lines)
        self.assertLessEqual(lines, {letter * 100 for letter in "abcd"})
        self.assertEqual(
            len(self.ctl("query", "--name", "shared", "--json").stdout.splitlines()), 80000
        )

    def test_the_last_record_before_a_kill_can_be_read(self):
        self.record()
        self.play("killed", status=-signal.SIGKILL)
        self.assertEqual([event["args"] for event in self.events()], [{"text": "last words"}])

    def test_the_example_writes_a_bin_file_typed_events_and_a_trigger(self):
        self.record("--on-trigger", "timeout", "--after", "0s")
        program, before = self.build(EXAMPLES / "atrace.c", "-lascend_trace"), time.time_ns()
        self.run_program(program, env={"ASCEND_WORK_PATH": "work"})
        (data,) = (
            path.read_bytes()
            for path in self.dir.glob("work/atrace/*/*/schedule_tracer_runtime.bin")
        )
        magic, version, schemas, slots, east, created, rate = struct.unpack_from("=II4xIIiQQ", data)
        self.assertEqual(
            (magic, version, schemas, slots, east, rate), (0xD928, 3, 240, 4 * 128, 0, 0)
        )
        self.assertEqual(struct.unpack_from("=4s28xIB", data, 88), (b"task", 4, 0))
        self.assertEqual(struct.unpack_from("=6s26xBBH", data, 168), (b"stream", 4, 2, 2))
        self.assertEqual(struct.unpack_from("=III", data, 288), (128, 112, 4))
        records = list(struct.iter_unpack("=QI?B2xIHB6s99x", data[304:]))
        self.assertEqual(
            [record[1:] for record in records],
            [(16, False, 0, n, 31, 5, b"matmul") for n in range(6, 10)],
        )
        self.assertTrue(
            before < created + records[0][0] <= created + records[3][0] < time.time_ns()
        )

        (snapshot,) = wait_for(lambda: self.json("list")["snapshots"])
        self.assertEqual(self.names(snapshot["name"]), ["runtime.task"] * 10 + ["timeout"])
        self.assertRegex(
            self.ctl("query").stdout, r'id=9 stream=0x1f flags="0b101" kernel="matmul"'
        )

    def test_all_drop_in_headers_are_valid_c_and_cxx(self):
        headers = (
            "atrace_api.h",
            "omnitrace/user.h",
            "rocprofiler-systems/user.h",
            "tracer/odla.h",
        )
        source = "".join(f"#include <{header}>\n" for header in headers)
        include = f"-I{self.install()}/include"
        for language in (["-xc", "-std=c99"], ["-xc++", "-std=c++17"]):
            self.run_program("gcc", "-fsyntax-only", *STRICT, include, *language, "-", input=source)


main()
