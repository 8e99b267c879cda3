"""Each question, on real traces with a planted cause."""

import json
import re
import signal

from harness import EXAMPLES, PROGRAMS, Case, main

STEP = "begin a step begin a load spin 20000 end a launch {0} complete gemm {0} 1000 0 end a"


class QuestionsTest(Case):
    def each_source(self):
        """The running session, a snapshot of it and a saved file."""
        self.ctl("snapshot", "--name", "kept")
        self.ctl("save", "-o", "x.trace")
        return ("default", "kept", "x.trace")

    def sql(self, statement, source="default"):
        return [
            json.loads(line)
            for line in self.ctl("sql", source, statement, "--json").stdout.splitlines()
        ]

    def test_idle_names_the_span_that_kept_the_device_waiting(self):
        self.record()
        self.perform(*(STEP.format(n) for n in range(1, 6)))
        for source in self.each_source():
            answer = self.json("idle", source)
            (device,) = answer["devices"]
            self.assertEqual((device["gap_count"], device["causes"][0]["name"]), (4, "load"))
            self.assertEqual(device["busy_ns"], self.stats(source)["gemm"]["total_ns"])
            self.assertGreater(answer["device_clock_error_ns"], 0)
            result = self.ctl("idle", source)
            self.assertIn("a: load", result.stdout)
            self.assertIn("device times are right to within", result.stderr)
        self.assertIn("no device", self.ctl("idle", "--pid", 1).stderr)

    def test_stats_of_a_real_opencl_program(self):
        self.ctl("run", "-o", "x.trace", "--", EXAMPLES / "saxpy")
        rows = self.stats("x.trace")
        self.assertEqual(rows["step"]["device_ns"], rows["saxpy"]["total_ns"])
        self.assertGreater(rows["saxpy"]["mean_launch_delay_ns"], 0)
        copies = [row for row in rows.values() if "bytes" in row]
        self.assertEqual(
            [round(r["bytes_per_second"] * r["total_ns"] / 1e9) for r in copies], [4096] * 2
        )

        def groups(name, by):
            return sorted(
                r["group"]
                for r in self.json("stats", "x.trace", "--name", name, "--by", by)["rows"]
            )

        self.assertEqual(groups("step", "Arg:number,rank"), [["0", ""], ["1", ""], ["2", ""]])
        self.assertRegex(groups("saxpy", "queue")[0][0], "#0 queue")
        self.assertRegex(groups("step", "process")[0][0], r"^\d+ saxpy$")
        self.assert_fails("arg:KEY", "stats", "x.trace", "--by", "colour")

    def test_the_slowest_instance_comes_with_a_window_that_cuts_it_out(self):
        self.record()
        self.perform(
            "repeat 50 begin a step end a",
            "spin 100000 begin a step begin a stall spin 30000 end a end a",
        )
        window = re.search(
            r"--from \S+ --to \S+", self.ctl("stats", "--name", "step", "--slowest", 3).stdout
        )[0]
        self.assertEqual(self.names(*window.split()), ["step", "stall"])

    def test_pending_for_live_frozen_and_dead_processes(self):
        self.record()
        programs = [self.puppet() for _ in range(3)]
        for program in programs:
            program.do(
                "begin a main begin a done spin 1000 end a begin a wait launch 1 launch 2 complete k 2 10 0"
            )
        self.freeze(programs[1].process)
        programs[2].kill()
        wanted = [
            ("main", "open", []),
            ("wait", "open", []),
            ("toyLaunch", "not_completed", ["main", "wait"]),
        ]
        for source in self.each_source():
            for program in programs:
                items = self.json("pending", source, "--pid", program.pid)["items"]
                self.assertEqual([(i["name"], i["state"], i["stack"]) for i in items], wanted)
                self.assertGreater(items[0]["age_ns"], 1e6)
            done = self.events(source, "--name", "done")[0]
            then = self.json("pending", source, "--at", f"+{done['ts_ns'] + 10}ns")["items"]
            self.assertEqual(
                [(i["name"], "end_ns" in i) for i in then], [("main", False), ("done", True)]
            )
        self.assertRegex(self.ctl("pending").stdout, "not completed +toy: main > wait > toyLaunch")
        self.assertNotIn(
            "process_ended_ns", self.json("pending", "--pid", programs[1].pid)["items"][0]
        )

    def test_a_span_from_before_the_oldest_segment_is_still_pending(self):
        self.record("--max-size", "256KiB")
        frozen = self.puppet()
        frozen.do("begin a stuck")
        self.freeze(frozen.process)
        self.names()
        self.puppet().do("begin a busy names 0 300000")
        answer = self.json("pending")
        self.assertGreater(answer["evicted"], 0)
        self.assertEqual({item["name"] for item in answer["items"]}, {"stuck", "busy"})

    def test_ranks_under_mpirun(self):
        program = self.build(PROGRAMS / "straggler_tour.c", "-ltracer", compiler="mpicc.mpich")
        self.run_program(
            "mpirun.mpich", "-n", 4, self.bin / "tracectl", "run", "-o", "r%r.trace", "--", program
        )
        files = [f"r{n}.trace" for n in range(4)]
        for flags, edge in (
            (["allreduce"], "begin"),
            (["allreduce", "--key", "step"], "begin"),
            (["load"], "end"),
        ):
            answer = self.json("ranks", *files, "--name", *flags)
            late = answer["ranks"][0]
            self.assertEqual(
                (answer["edge"], late["rank"], late["times_last"], late["doing"][0]["name"]),
                (edge, 2, 3, "load"),
            )
        self.assertIn(
            "Rank 2 is the latest", self.ctl("ranks", *files, "--name", "allreduce").stdout
        )
        self.assert_fails("no rank has", "ranks", *files, "--name", "typo")
        self.assert_fails(
            "has the argument typo", "ranks", *files, "--name", "load", "--key", "typo"
        )
        self.assert_fails("fewer than two", "ranks", files[0], "--name", "load")
        self.ctl("report", *files, "-o", "x.html")
        self.assertIn("Rank 2 is the latest", (self.dir / "x.html").read_text())

    def lose_records(self, **env):
        program = self.puppet(env={"TRACER_RING_SIZE": "64KiB", **env})
        program.do("spans 1")
        self.freeze(self.daemon)
        program.do("spans 100000")
        self.daemon.send_signal(signal.SIGCONT)
        self.names("--limit", 1)
        program.do("spans 10")
        program.end()

    def test_ranks_are_not_matched_by_occurrence_after_a_loss(self):
        self.record()
        self.lose_records(RANK="0")
        self.perform("spans 10", env={"RANK": "1"})
        self.assert_fails("--key", "ranks", "--name", "span")

    def test_diff_exit_statuses(self):
        self.assertTrue(self.start_daemon())
        for name, work in {
            "base": "repeat 2000 begin a step spin 10 end a",
            "slow": "repeat 2000 begin a step spin 40 end a",
            "few": "begin a step end a begin a added end a",
        }.items():
            self.ctl("start", name)
            self.perform(work)
            self.ctl("stop", name)
        self.ctl("save", "base", "-o", "base.trace")
        self.assertIn("No regression", self.ctl("diff", "base.trace", "base").stdout)
        self.assertIn(
            "Regression", self.ctl("diff", "base.trace", "slow", "--warm-up", 3, status=1).stdout
        )
        self.ctl("diff", "base", "slow", "--threshold", "5000 %", "--warm-up", "1ms")
        rows = self.json("diff", "base", "few", status=3)["rows"]
        self.assertEqual(
            {row["name"]: row["verdict"] for row in rows}, {"step": "open", "added": "new"}
        )
        self.assertIn("vanished", self.ctl("diff", "few", "base", status=3).stdout)
        self.assert_fails("no.trace", "diff", "base", "no.trace", status=2)
        self.assert_fails("5%", "diff", "base", "slow", "--threshold", 5, status=2)
        self.ctl("start", "lossy")
        self.ctl("start")
        self.lose_records()
        self.assertIn("losses", self.ctl("diff", "lossy", "lossy", status=3).stdout)

    def test_sql_over_every_table(self):
        self.record()
        pid = (program := self.puppet(env={"RANK": "3"})).pid
        program.do("thread-name worker types", STEP.format(1))
        program.end()
        for source in self.each_source():
            self.assertEqual(
                self.sql("SELECT name, launch_stack, work FROM device_events", source),
                [{"name": "gemm", "launch_stack": "step", "work": "kernel"}],
            )
        joined = "SELECT t.name, p.name, p.rank, NULL x FROM spans s JOIN threads t USING (pid, tid) JOIN processes p USING (pid)"
        self.assertEqual(
            self.sql(f"{joined} WHERE s.name = 'load' AND pid = {pid}"),
            [{"name": "worker", "name_": "puppet", "rank": 3, "x": None}],
        )
        self.assertEqual(
            self.sql(
                "SELECT value FROM instants JOIN arguments ON id = event_id WHERE name = 'blob' AND key = 'tag'"
            ),
            [{"value": "abc"}],
        )
        self.assertEqual(
            len(self.sql("SELECT * FROM counters")), len(self.events("--kind", "counter"))
        )
        self.assertRegex(
            self.ctl("sql", "select count(*) n from spans where name glob 'lo*'; -- all").stdout,
            r"^n\n1\n$",
        )

    def test_sql_only_reads_the_trace(self):
        self.record()
        self.perform("spans 1")
        for statement in (
            "ATTACH 'made.db' AS x",
            "VACUUM INTO 'made.db'",
            "PRAGMA temp_store = FILE",
            "DELETE FROM threads",
            "CREATE TEMP TABLE t(x)",
            "SELECT 1; SELECT 2",
            " ",
        ):
            self.assert_fails("one SELECT", "sql", statement)
        self.assert_fails("not authorized", "sql", "SELECT load_extension('x')")
        self.assert_fails("device_events", "sql", "SELECT * FROM kernels")
        self.assert_fails("no such column", "sql", 'SELECT "nmae" FROM spans')
        self.assertEqual(list(self.dir.glob("*.db")), [])

    def test_sql_conditions_spare_it_the_other_blocks(self):
        self.record()
        program = self.puppet()
        for _ in range(8):
            program.do("spin 5000 spans 100")
            self.names("--limit", 1)
        self.ctl("save", "-o", "x.trace")
        last = self.events()[-1]["ts_ns"]

        def reads(condition):
            command = [
                self.bin / "tracectl",
                "sql",
                "x.trace",
                f"SELECT count(*) FROM spans WHERE {condition}",
            ]
            return self.run_program(
                "strace", "-e", "pread64", *command, env={"ASAN_OPTIONS": "detect_leaks=0"}
            ).stderr.count("pread64(")

        for condition in (f"ts_ns >= {last}", "pid = 1"):
            self.assertLessEqual(reads(condition), reads("1") - 6)


main()
