"""A program cannot hurt the daemon or the other programs."""

import signal
import subprocess

from harness import PROGRAMS, Case, main, wait_for


class HostileTest(Case):
    def vandal(self, fault):
        vandal = self.spawn(
            PROGRAMS / "vandal", fault, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.assertEqual(vandal.stdout.readline(), ".\n")
        return vandal

    def problem_of(self, pid):
        return "".join(
            c["problem"] for c in self.json("status")["clients"] if c["process"]["pid"] == pid
        )

    def test_a_malformed_ring_is_set_aside_with_the_reason(self):
        self.record()
        program = self.puppet()
        reasons = {
            "no-kind": "has no kind",
            "no-name": "no valid name",
            "overlong": "does not fit",
            "head": "claims 99999 words",
            "geometry": "claims 131072 chunks",
            "magic": "a ring's header",
            "too-new": "layout 9, and this daemon reads 1. Upgrade",
            "gibberish": "not a hello",
            "unsealed": "not a sealed memory file",
        }
        for fault, reason in reasons.items():
            program.do("instant a fine")
            self.assertIn(reason, self.problem_of(self.vandal(fault).pid))
        self.assertEqual(self.names("--category", "a"), ["fine"] * len(reasons))
        self.assertEqual(self.names("--category", "vandal"), ["good"] * 3)
        self.assertEqual(self.causes(), {"ring_set_aside"})

    def test_a_descriptor_that_is_slow_to_close_stalls_nothing(self):
        self.record()
        self.freeze(self.daemon)  # so that the daemon's close is the last
        vandal = self.vandal("linger")
        self.daemon.send_signal(signal.SIGCONT)
        self.assertIn("not a sealed memory file", self.problem_of(vandal.pid))

    def test_records_of_a_newer_client_are_skipped_and_counted(self):
        self.record()
        self.vandal("new-kinds")
        self.assertEqual((self.names(), self.assert_accounted(4)["gaps"]), (["good", "grown"], 0))

    def test_floods_and_scribblers_cause_no_drops_in_other_rings(self):
        self.record("--max-size", "64m")
        self.vandal("scribble")
        self.puppet().send("repeat 1000000 numbered 0 1000000")
        victim = self.puppet(env={"TRACER_RING_SIZE": "2m"})
        # Three ringfuls, at a pace that needs its fair turns.
        victim.do("tally tally bursts-until 80 80000")
        clients = {c["process"]["pid"]: c for c in self.json("status")["clients"]}
        self.assertEqual((self.tally("tally"), clients[victim.pid]["dropped"]), (160_000, 0))

    def test_two_thousand_connected_processes(self):
        self.record()
        crowd = self.puppet()
        crowd.do("crowd 2000")
        wait_for(lambda: self.json("status")["client_count"] == 2000)
        self.assertEqual(self.assert_accounted(2000)["process_count"], 2000)
        crowd.end()
        wait_for(lambda: self.json("status")["client_count"] == 0)

    def test_a_daemon_out_of_descriptors_says_so_and_recovers(self):
        self.start_daemon(prefix=["prlimit", "--nofile=100"])
        self.ctl("start")
        crowd = self.puppet()
        crowd.do("crowd 100")
        self.assertIn("descriptors", self.ctl("status").stdout)
        crowd.end()
        wait_for(lambda: self.json("status")["client_count"] == 0)
        self.perform("instant a after")
        self.assertIn("after", self.names())

    def test_long_names_and_arguments_are_cut_and_extra_categories_counted(self):
        self.record()
        self.perform(f"instant {'c' * 300} {'n' * 5000}", *(f"instant c{n} x" for n in range(1100)))
        first = self.events()[0]
        self.assertEqual((len(first["category"]), len(first["name"])), (255, 4096))
        self.assertEqual(self.assert_accounted(1101)["records"], 1023)


main()
