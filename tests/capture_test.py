"""A program that records itself. The puppet answers with a tracer_result's number."""

import os
import signal

from harness import EXAMPLES, Case, main, wait_for

START, STOP = "capture 0 start 60000 0", "capture 0 stop 60000"
WRITE = "capture 0 write 60000 x.trace"


class CaptureTest(Case):
    def test_the_example(self):
        self.assertIn("tracerd", self.run_program(EXAMPLES / "capture", status=2).stderr)
        self.assertTrue(self.start_daemon())
        (self.dir / "x.trace").write_bytes(
            self.run_program(EXAMPLES / "capture", text=False).stdout
        )
        self.assertEqual(self.names("x.trace"), ["step"] * 3)

    def test_it_holds_its_own_process_and_window_and_leaves_sessions_alone(self):
        self.record()
        program = self.puppet()
        self.assertEqual(program.do(f"instant a before {START} instant a mine"), "0.")
        self.perform("instant a another")
        program.do("fork instant a child")
        self.assertEqual(program.do(f"{STOP} instant a after {WRITE}"), "00.")
        self.assertEqual(self.names("x.trace"), ["mine"])
        self.assertEqual(self.names(), ["before", "mine", "another", "child", "after"])
        program.kill()
        wait_for(lambda: not list((self.data / ".captures").iterdir()), "the capture to go")

    def test_calls_time_out_on_a_frozen_daemon_and_the_work_goes_on(self):
        self.assertTrue(self.start_daemon())
        program = self.puppet()
        program.do(f"{START} instant a inside")
        self.freeze(self.daemon)
        for call in ("capture 0 stop 0", "instant a outside capture 0 write 20 x.trace"):
            self.assertEqual(program.do(call)[0], "1")
        self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(program.do("capture 0 wait 60000"), "0.")
        self.assertEqual(self.names("x.trace"), ["inside"])

    def test_failures_are_told_apart(self):
        self.assertTrue(self.start_daemon())
        program = self.puppet()
        self.assertRegex(program.do("capture 1 start 60000 1000"), "^5.*256 KiB")
        self.assertRegex(program.do(START, WRITE), "^5.*not been stopped")
        self.assertRegex(program.do("capture 0 close 0", START, STOP, WRITE), "^4")
        program.do("capture 0 close 0", START, "instant a x", STOP)
        self.assertRegex(program.do("capture 0 write 60000 /dev/full"), "^6.*No space")
        program.do("capture 0 close 0", START)
        self.kill_daemon()
        self.assertRegex(program.do(STOP), "^2")
        self.assertEqual(program.end(), 0)

    def test_past_its_limit_the_oldest_go_and_are_counted(self):
        self.assertTrue(self.start_daemon())
        self.perform("capture 0 start 60000 262144 names 0 300000 instant a last", STOP, WRITE)
        self.assertGreater(self.assert_accounted(300001, "x.trace")["evicted"], 0)
        self.assertEqual(self.names("x.trace")[-1], "last")

    def test_a_program_that_does_not_take_its_bytes_holds_up_no_one(self):
        self.record()
        os.mkfifo(self.dir / "pipe")
        self.addCleanup(os.close, os.open(self.dir / "pipe", os.O_RDWR))
        program = self.puppet()
        self.assertRegex(
            program.do(f"{START} names 0 300000", STOP, "capture 0 write 300 pipe"), "^1"
        )
        self.perform("instant a served")
        self.assertEqual(self.names("--category", "a"), ["served"])


main()
