"""Stored once, or counted as dropped, at whichever step the program or the daemon is killed."""

import signal

from harness import Case, main
from soak import soak


class KillCase(Case):
    def numbers(self):
        """Of the numbered spans. None may have been closed by another's end."""
        spans = self.events("--name", "numbered")
        self.assertEqual(
            [s for s in spans if s["args"].get("end", s["args"]["n"]) != s["args"]["n"]], []
        )
        return [span["args"]["n"] for span in spans]


class ProgramKilledTest(KillCase):
    def test_at_each_step_what_was_published_is_stored(self):
        self.start_daemon()
        steps = "name_half_written:4 before_hello after_hello chunk_sealed:3 chunk_claimed:3 chunk_stamped:3"
        for step in [*steps.split(), "record_written:500", "record_written:501"]:
            with self.subTest(step), self.own_processes():
                self.ctl("start", "--replace")
                self.perform(
                    f"tally {self.dir}/tally numbered 0 5000",
                    env={"TRACER_KILL_AT": step},
                    status=-9,
                )
                emitted = self.tally("tally")
                info = self.assert_accounted(emitted)
                self.assertEqual(
                    (info["dropped"], info["gaps"], info["unfinished"]), (0, 0, emitted % 2)
                )
                self.assertEqual(self.numbers(), list(range((emitted + 1) // 2)))

    def test_a_drop_outlives_the_process(self):
        self.record()
        self.freeze(self.daemon)
        env = {"TRACER_KILL_AT": "drop_counted:7", "TRACER_RING_SIZE": "64k"}
        self.perform("numbered 0 5000", env=env, status=-9)
        self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(self.info()["dropped"], 7)

    def test_a_crash_leaves_its_span_unfinished(self):
        self.record()
        self.perform("begin a doomed instant a last raise 6", status=None)
        self.assertEqual([e.get("unfinished") for e in self.events()], [True, None])

    def test_a_stopped_program_holds_nothing_up(self):
        self.record()
        program = self.puppet()
        program.do("begin a hung")
        self.freeze(program.process)
        self.perform("instant a other")
        self.ctl("save", "-o", "x.trace")
        self.assertEqual(self.names("x.trace"), ["hung", "other"])


class DaemonKilledTest(KillCase):
    def test_at_each_step_of_the_drain_everything_is_stored_once(self):
        steps = "pass_read block_encoded block_written before_release chunk_freed after_release"
        for step in ["ring_mapped", *(f"{name}:{n}" for name in steps.split() for n in (1, 2, 3))]:
            with self.subTest(step), self.own_processes():
                self.start_daemon("--data-dir", self.dir / step, env={"TRACER_KILL_AT": step})
                self.ctl("start")
                program = self.puppet()
                program.do("begin a outer launch 1 async-begin 1")
                count = 0
                while self.daemon.poll() is None:
                    program.do(f"numbered {count} 1000")
                    count += 1000
                    self.ctl("list", status=None)
                self.start_daemon("--data-dir", self.dir / step)
                extra = self.rejoin(program)
                program.do(f"numbered {count} 1000 async-end 1 complete kernel 1 5 0 end a")
                program.end()
                info = self.assert_accounted(2 * count + extra + 2008)
                self.assertEqual(
                    (info["dropped"], info["unfinished"], self.causes()), (0, 0, {"daemon_down"})
                )
                self.assertEqual(self.numbers(), list(range(count + 1000)))
                self.assertEqual(self.events("--kind", "device")[0]["launch"]["stack"], ["outer"])

    def test_at_each_step_of_a_session_it_is_running_or_stopped_and_never_doubled(self):
        for step, running in (
            ("session_created", False),
            ("session_started", True),
            ("session_stopped", False),
        ):
            with self.subTest(step), self.own_processes():
                self.start_daemon("--data-dir", self.dir / step, env={"TRACER_KILL_AT": step})
                self.ctl("start", status=None)
                self.puppet().do("numbered 0 10")
                self.ctl("stop", status=1)
                self.daemon.wait()
                self.start_daemon("--data-dir", self.dir / step)
                self.assertEqual(self.json("list")["sessions"][0]["running"], running)
                self.assertEqual(self.numbers(), list(range(10 * (step == "session_stopped"))))
                self.ctl("start", "--resume")

    def test_after_it_has_let_go_of_a_ring(self):
        self.start_daemon(env={"TRACER_KILL_AT": "ring_retired"})
        self.ctl("start")
        self.perform("numbered 0 10")
        self.daemon.wait()
        self.start_daemon()
        self.assertEqual((self.numbers(), self.causes()), (list(range(10)), {"daemon_down"}))

    def test_a_frozen_programs_ring_is_found_again(self):
        self.record()
        program = self.puppet()
        program.do("begin a hung")
        self.info()
        self.kill_daemon()
        program.do("instant a meanwhile")
        self.freeze(program.process)
        self.start_daemon()
        self.assertEqual(self.names(), ["hung", "meanwhile"])

    def test_a_ring_that_dies_with_no_daemon_is_a_gap(self):
        self.record()
        program = self.puppet()
        program.do("begin a open")
        self.info()
        self.kill_daemon()
        program.do("end a")
        program.end()
        self.start_daemon()
        self.assertEqual(self.causes(), {"daemon_down", "ring_lost"})
        self.assertTrue(self.events()[0]["unfinished"])

    def test_sigterm_stores_what_the_rings_hold(self):
        self.record()
        self.puppet().do("numbered 0 10")
        self.kill_daemon(signal.SIGTERM)
        self.assertEqual(self.info(self.data)["records"], 20)

    def test_a_short_soak(self):
        totals = soak(self, seed=1, enough=lambda totals: totals.cycles >= 60)
        self.assertEqual((totals.uncounted, totals.duplicates, totals.false_durations), (0, 0, 0))
        self.assertGreater(min(totals.events, totals.saves), 0)


main()
