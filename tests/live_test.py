"""tracectl tail and top."""

import json
import os
import pty
import subprocess

from harness import Case, main, wait_for


class LiveTest(Case):
    def tail(self, *flags):
        tail = self.spawn(
            self.bin / "tracectl",
            "tail",
            "--json",
            *flags,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.assertIn("following", tail.stderr.readline())
        return tail

    def test_tail_shows_each_new_event_once_until_the_session_stops(self):
        self.record("--max-size", "256KiB")
        program = self.puppet()
        program.do("instant a old begin a long")
        tail = self.tail("--category", "a")
        for n in range(5):
            program.do(f"names {n * 4000} 4000 instant a n{n}")  # segments rotate meanwhile
            self.assertEqual(json.loads(tail.stdout.readline())["name"], f"n{n}")
        program.do("end a")
        self.ctl("stop")
        self.assertEqual([json.loads(line)["name"] for line in tail.stdout], ["long"])
        self.assertEqual(tail.wait(), 0)
        self.assert_fails("not running", "tail")

    def test_tail_ends_at_its_limit_or_with_the_daemon(self):
        self.record()
        limited, endless = self.tail("--limit", 3), self.tail()
        self.perform("spans 10")
        self.assertEqual((len(limited.stdout.readlines()), limited.wait()), (3, 0))
        self.daemon.terminate()
        self.assertEqual(endless.wait(), 1)

    def test_top(self):
        self.record()
        program = self.puppet()
        program.do("process-name %1b[31m spans 1000 launch 1 complete gemm 1 100 0")
        top = self.json("top", "--count", 1, "--interval", "1h")
        self.assertEqual([rate["process"]["pid"] for rate in top["processes"]], [program.pid])
        self.assertAlmostEqual(
            top["processes"][0]["records_per_second"] * top["to_ns"] / 1e9, self.info()["records"]
        )
        self.assertLessEqual({"span", "gemm"}, {row["name"] for row in top["busiest"]})
        self.assertEqual(top["devices"][0]["busy_ns"], self.stats()["gemm"]["total_ns"])
        wait_for(lambda: not self.json("top", "--count", 1, "--interval", "50ms")["processes"])

        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.spawn(
            self.bin / "tracectl", "top", "--count", 1, "--interval", "1h", stdout=theirs
        ).wait()
        os.close(theirs)
        screen = os.read(ours, 1 << 16).decode()
        self.assertTrue(screen.startswith("\x1b[H"))
        self.assertNotIn("\x1b[31m", screen)


main()
