"""Snapshots, by hand and by rule."""

from harness import Case, main, wait_for

AT_ONCE = ("--after", "0s", "--interval", "0s")


class SnapshotTest(Case):
    def snapshots(self, count=1):
        return wait_for(
            lambda: len(found := self.json("list")["snapshots"]) >= count and found, "snapshots"
        )

    def session(self):
        return self.json("list")["sessions"][0]

    def test_one_outlives_retention_its_session_and_the_daemon(self):
        self.record("night", "--max-size", "256KiB")
        self.perform("begin a early end a")
        self.ctl("snapshot", "night", "--name", "kept")
        self.assert_fails("already", "snapshot", "night", "--name", "kept")
        self.assert_fails("name", "snapshot", "night", "--name", "../x")
        self.perform("names 0 300000")
        self.ctl("stop", "night")
        self.assertNotIn("early", self.stats("night"))
        self.ctl("delete", "night")
        self.kill_daemon()
        self.assertTrue(self.start_daemon())
        self.assertEqual([(s["name"], s["session"]) for s in self.snapshots()], [("kept", "night")])
        self.assertEqual(
            (self.names("kept"), list(self.stats("kept")), self.info("kept")["records"]),
            (["early"], ["early"], 2),
        )
        self.ctl("save", "kept", "-o", "x.trace")
        self.assertEqual(self.names("x.trace"), ["early"])
        self.ctl("delete", "kept")
        self.assertEqual(list(self.data.rglob("*.trace")), [])

    def test_a_trigger_keeps_the_time_before_and_after_it(self):
        self.record("--on-trigger", "nan*,before=200ms,after=200ms")
        self.perform(
            "instant a old trigger other spin 300000 instant a near trigger nan-loss instant a next",
            "spin 300000 instant a late",
        )
        (snapshot,) = self.snapshots()
        self.assertIn('trigger "nan-loss"', snapshot["cause"])
        self.assertEqual(self.names(snapshot["name"]), ["near", "nan-loss", "next"])

    def test_a_storm_of_triggers_is_rate_limited(self):
        self.record("--on-trigger", "*", "--after", "0s")
        self.perform("repeat 10000 trigger again")
        self.ctl("stop")
        self.assertEqual((len(self.snapshots()), self.session()["snapshots_skipped"]), (1, 9999))

    def test_a_rule_stays_in_its_budget_and_says_when_that_is_used_up(self):
        self.record("--on-trigger", "*", "--budget", "256KiB", *AT_ONCE)
        program = self.puppet()
        program.do("names 0 300000 trigger full")
        self.assertEqual(self.names(self.snapshots()[0]["name"])[-1], "full")
        wait_for(
            lambda: program.do("names 0 20000 trigger more")
            and "budget is used up" in self.ctl("status").stdout
        )
        self.assertLessEqual(sum(s["bytes"] for s in self.snapshots()), 256 << 10)

    def test_only_a_death_with_work_open_counts(self):
        self.record("--on-death", *AT_ONCE)
        self.perform("begin a exits")
        self.perform("begin a closed end a _exit")
        replaced = self.puppet()
        replaced.do("begin a execs", "exec", "instant a again")
        self.assertIn("again", self.names())
        self.assertEqual(replaced.end(), 0)
        for count, work in enumerate(("begin a killed", "launch 1"), 1):
            program = self.puppet()
            program.do(work)
            program.kill()
            self.assertIn(f"pid {program.pid}", self.snapshots(count)[count - 1]["cause"])
        self.ctl("stop")
        first, _ = self.snapshots()
        self.assertIn("killed", self.names(first["name"]))

    def test_a_hang_keeps_its_lead_up_once_while_it_still_hangs(self):
        self.record("--on-slow", "step=100ms", "--on-slow", "toyLaunch=100ms", *AT_ONCE)
        program = self.puppet()
        program.do("begin a main begin a step end a instant a lead-up begin a step")
        self.freeze(program.process)
        (snapshot,) = self.snapshots()
        self.assertIn('"step" took over 100 ms', snapshot["cause"])
        self.assertEqual(self.names(snapshot["name"]).count("lead-up"), 1)
        self.puppet().do("launch 1")
        self.assertIn("toyLaunch", self.snapshots(2)[1]["cause"])
        self.ctl("stop")
        self.assertEqual(len(self.snapshots()), 2)

    def test_a_slow_kernel_fires_by_its_own_name(self):
        self.record("--on-slow", "gemm<1, 2>=5ms", *AT_ONCE)
        self.perform("launch 1 complete other 1 6000 0 launch 2 complete gemm<1,%202> 2 6000 0")
        self.assertIn("gemm<1, 2>", self.snapshots()[0]["cause"])

    def test_what_is_owed_is_safe_from_eviction_and_from_a_restart(self):
        self.record("--max-size", "256KiB", "--on-trigger", "*", "--after", "1h")
        self.perform("instant a lead-up trigger now")
        self.names()
        self.kill_daemon()
        self.assertTrue(self.start_daemon())
        self.perform("names 0 300000")
        self.ctl("stop")
        self.assertEqual(self.names(self.snapshots()[0]["name"], "--category", "a"), ["lead-up"])

    def test_bad_rules_are_refused(self):
        self.assertTrue(self.start_daemon())
        self.assert_fails("soon", "start", "--on-slow", "step=soon", status=2)
        self.assert_fails("befor=", "start", "--on-trigger", "x,befor=1s", status=2)
        self.assert_fails("16", "start", *["--on-trigger", "x"] * 17)


main()
