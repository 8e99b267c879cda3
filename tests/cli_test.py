"""tracectl's verbs, flags and errors."""

import os
import pty
import signal
import subprocess
from datetime import datetime, timezone

from harness import BIN, Case, main, wait_for


class SessionsTest(Case):
    def test_start_stop_resume_replace_and_delete(self):
        self.record("night")
        self.assert_fails("--resume", "start", "night")
        self.perform("instant a first")
        self.assert_fails("Stop it first", "delete", "night")
        self.assertEqual(self.json("stop", "night"), self.json("stop", "night"))
        self.perform("instant a unseen")
        self.assert_fails("--replace", "start", "night")
        self.ctl("start", "night", "--resume")
        self.perform("instant a second")
        self.assertEqual(self.names("night"), ["first", "second"])
        self.ctl("start", "night", "--replace")
        self.assertEqual(self.names("night"), [])
        self.assertIn("empty", self.ctl("stop", "night").stderr)
        self.assertEqual([s["running"] for s in self.json("list")["sessions"]], [False])
        self.ctl("delete", "night")
        self.assertEqual(
            (self.json("list")["sessions"], os.listdir(self.data / "sessions")), ([], [])
        )

    def test_a_duration_stops_the_session(self):
        self.record("--duration", "50ms")
        wait_for(lambda: not self.json("list")["sessions"][0]["running"])
        self.assertGreaterEqual(self.info()["end_ns"], 50e6)

    def test_the_size_limit_evicts_the_oldest_and_counts_it(self):
        self.record("--max-size", "256k")
        program = self.puppet()
        program.do("begin a outermost")
        for first in range(0, 200_000, 20_000):
            program.do(f"numbered {first} 20000")
            self.info()
            self.assertLessEqual(
                sum(f.stat().st_size for f in self.data.rglob("*") if f.is_file()), 256 << 10
            )
        self.assertGreater(self.assert_accounted(400_001)["evicted"], 0)
        outermost, *rest = self.events()
        self.assertEqual(outermost["name"], "outermost")
        self.assertEqual([e["args"]["n"] for e in rest], list(range(200_000 - len(rest), 200_000)))

    def test_the_age_limit_evicts_even_when_nothing_is_emitted(self):
        self.record("--max-age", "300ms")
        self.perform("instant a old")
        wait_for(lambda: self.info()["evicted"] == 1)
        self.assertEqual(self.names(), [])

    def test_status_names_the_ring_that_would_have_avoided_the_drops(self):
        self.record()

        def dropped_with(ring):
            self.freeze(self.daemon)
            self.perform("spans 100000", env={"TRACER_RING_SIZE": ring})
            self.daemon.send_signal(signal.SIGCONT)
            return self.info()["dropped"]

        dropped = dropped_with("256 KiB")
        self.assertGreater(dropped, 0)
        self.assertIn('TRACER_RING_SIZE="2 MiB"', self.ctl("status").stdout)
        self.assertEqual(dropped_with("2 MiB"), dropped)
        for verb in (
            ["stats"],
            ["query", "--limit", 1],
            ["save", "-o", "x.trace"],
            ["stats", "x.trace"],
        ):
            self.assertIn(f"{dropped:,} records dropped", self.ctl(*verb).stderr)

    def test_sizes_and_durations_as_people_type_them(self):
        self.start_daemon()
        for size, age in (("1.5 GiB", "90s"), ("1536M", "1m30s"), (" 1.5g\r", "1.5 Minutes\r")):
            limits = self.json("start", "--replace", "--max-size", size, "--max-age", age)["limits"]
            self.assertEqual((limits["max_bytes"], limits["max_age_ns"]), (3 << 29, 90e9))


class ReadingTest(Case):
    def setUp(self):
        super().setUp()
        self.record()
        self.perform(
            "process-name solver thread-name main begin a outer spin 2000",
            "begin b inner spin 3000 end b instant a mark spin 2000 end a",
            env={"SLURM_PROCID": "3", "SLURM_JOB_ID": "42"},
        )
        self.perform("launch 1 complete kernel 1 100 0 instant c last")
        self.ctl("save", "-o", "all.trace")
        self.by_name = {event["name"]: event for event in self.events()}

    def test_sessions_files_and_directories_give_the_same_answers(self):
        self.ctl("stop")
        for source in ("all.trace", self.data, self.data / "sessions/default"):
            self.assertEqual(self.events(source), self.events())
            self.assertEqual(self.stats(source), self.stats())

    def test_selection_is_the_same_in_reading_and_saving(self):
        solver = ["outer", "inner", "mark"]
        cases = [
            (["--category", "b", "--category", "c"], ["inner", "last"]),
            (["--exclude-category", "toy", "--exclude-category", "a"], ["inner", "last"]),
            (["--pid", self.by_name["mark"]["pid"]], solver),
            (["--process", "sol*", "--user", os.getuid()], solver),
            (["--job", 42, "--rank", 3, "--category", "a"], ["outer", "mark"]),
        ]
        for flags, expected in cases:
            self.assertEqual(self.names(*flags), expected)
            self.ctl("save", *flags, "-f", "-o", "part.trace")
            self.assertEqual(self.events("part.trace"), self.events(*flags))
            self.assertEqual(self.stats("part.trace"), self.stats(*flags))

    def test_query_filters(self):
        self.assertEqual(self.names("--name", "*er", "--name", "mark"), ["outer", "inner", "mark"])
        self.assertEqual(
            self.names("--kind", "Instant", "--kind", "device"), ["mark", "kernel", "last"]
        )
        self.assertEqual(
            self.names("--thread", self.by_name["last"]["tid"], "--kind", "instant"), ["last"]
        )
        self.assertEqual(self.names("--thread", "main", "--limit", 2), ["outer", "inner"])
        self.assertEqual(
            self.names("--min-duration", f"{self.by_name['outer']['dur_ns']}ns"), ["outer"]
        )

    def test_stats_are_exact_and_keep_host_and_device_apart(self):
        stats, outer, inner = self.stats(), self.by_name["outer"], self.by_name["inner"]
        self.assertEqual(stats["outer"]["total_ns"], outer["dur_ns"])
        self.assertEqual(stats["outer"]["self_ns"], outer["dur_ns"] - inner["dur_ns"])
        self.assertEqual((stats["kernel"]["kind"], stats["toyLaunch"]["kind"]), ("device", "span"))

    def test_windows_include_overlapping_spans_and_clip_totals(self):
        start = self.by_name["inner"]["ts_ns"] + 1000
        window = ["--from", f"+{start}ns", "--to", f"+{start + 5000}ns"]
        self.assertEqual(self.names(*window), ["outer", "inner"])
        self.ctl("save", *window, "-o", "part.trace")
        for stats in (self.stats(*window), self.stats("part.trace")):
            times = {name: (row["total_ns"], row["self_ns"]) for name, row in stats.items()}
            self.assertEqual(times, {"inner": (5000, 5000), "outer": (5000, 0)})

    def test_every_way_of_giving_a_time(self):
        self.assertEqual(self.names("all.trace", "--last", "1ns"), ["last"])
        self.assertEqual(self.names("--last", "1ms", "--category", "a"), ["outer"])
        self.assertEqual(self.names("--from", "-1ns"), ["last"])
        unix_ns = self.info()["start_unix_ns"] + self.by_name["inner"]["ts_ns"] + 1_500_000
        time = datetime.fromtimestamp(unix_ns / 1e9, timezone.utc)
        for text in (
            time.isoformat(),
            time.strftime("%Y-%m-%d %H:%M:%S.%fz"),
            time.time().isoformat(),
        ):
            self.assertEqual(self.names("--to", text), ["outer", "inner"])

    def test_files_merge_on_one_timeline(self):
        self.ctl("start", "later")
        self.perform("instant a later")
        self.ctl("save", "later", "-o", "later.trace")
        self.ctl("convert", "later.trace", "all.trace", "-o", "both.trace")
        self.assertEqual(self.names("both.trace"), self.names("all.trace") + ["later"])
        self.assert_fails("same session", "info", "all.trace", "both.trace")


class ErrorsTest(Case):
    def test_bad_flags(self):
        self.assert_fails("--frobnicate", "stats", "--frobnicate", status=2)
        self.assert_fails("frobnicate", "frobnicate", status=2)
        self.assert_fails("not a size", "start", "--max-size", "big", status=2)
        self.assert_fails("with a unit", "start", "--max-age", "10", status=2)
        self.assert_fails("ambiguous", "query", "--from", "5s", status=2)
        self.assert_fails("excludes", "query", "--last", "5s", "--to", "+1s", status=2)
        self.assert_fails("no user", "query", "--user", "no such one", status=2)
        self.assert_fails("--output", "save", status=2)

    def test_every_verb_has_help_with_examples(self):
        for (
            verb
        ) in "start stop save run status list delete info query stats convert env snapshot".split():
            self.assertRegex(self.ctl(verb, "--help").stdout, f"Examples:\n +tracectl {verb}")

    def test_no_daemon(self):
        self.assert_fails(f"no tracerd is running in {self.runtime}", "start")
        self.start_daemon()
        self.kill_daemon()
        self.assert_fails("no tracerd is running", "status")

    def test_unknown_session_and_bad_limits(self):
        self.record("known")
        for verb in ("stop", "info", "query", "stats", "delete"):
            self.assert_fails("There are: known", verb, "other")
        self.assert_fails("at least 256", "start", "--max-size", "1k")
        self.assert_fails("after its end", "stats", "known", "--from", "+2s", "--to", "+1s")

    def test_files_that_are_no_traces(self):
        (self.dir / "text.trace").write_text("hello\n" * 1000)
        (self.dir / "empty.trace").touch()
        (self.dir / "folder").mkdir()
        for path in ("text.trace", "empty.trace", "folder/", "/dev/zero"):
            self.assert_fails("is not a trace", "info", path)
        self.assert_fails("No such file", "info", "missing.trace")
        self.assert_fails("./folder", "info", "folder")

    def test_saving_fails_without_leaving_or_harming_a_file(self):
        self.record()
        self.assert_fails("no events to save", "save", "-o", "x.trace")
        self.perform("instant a x")
        self.assert_fails("None matches", "save", "--category", "b", "-o", "x.trace")
        self.assert_fails("cannot write", "save", "-o", "missing/x.trace")
        self.assert_fails("names no format", "save", "-o", "x.txt")
        self.assertEqual(sorted(os.listdir(self.dir)), ["data", "run"])
        (self.dir / "x.trace").write_text("mine")
        self.assert_fails("--force", "save", "-o", "x.trace")
        self.assert_fails("None matches", "save", "--category", "b", "--force", "-o", "x.trace")
        self.assertEqual((self.dir / "x.trace").read_text(), "mine")

    def test_output_that_cannot_be_written_is_an_error(self):
        self.record()
        with open("/dev/full", "w") as full:
            self.assertEqual(
                self.spawn(BIN / "tracectl", "info", stdout=full, stderr=full).wait(), 1
            )

    def test_names_cannot_drive_a_terminal_or_break_json(self):
        self.record()
        self.perform(
            "process-name p%1b[2J thread-name t%ff begin c%07 %1b]0;x%07%0a%ff%22 end c%07"
        )
        for verb in ("query", "stats", "info"):
            self.assertNotRegex(self.ctl(verb).stdout, "[\x1b\x07]")
        self.assertEqual(self.names(), ['\x1b]0;x\x07\n\\xff"'])

    def test_long_work_shows_progress_on_a_terminal_only(self):
        self.record()
        self.perform("repeat 20 spans 500000 spin 20000")
        ours, theirs = pty.openpty()
        self.spawn(
            BIN / "tracectl", "save", "-o", "x.pftrace", stderr=theirs, stdout=subprocess.DEVNULL
        )
        os.close(theirs)
        self.assertIn(b"%", os.read(ours, 100))
        os.close(ours)
        self.assertEqual(self.ctl("save", "-o", "x.trace").stderr.count("\r"), 0)


main()
