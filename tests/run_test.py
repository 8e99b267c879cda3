"""tracectl run: the command behaves as if it ran alone."""

import os
import signal
import socket
import subprocess

from harness import BIN, EXAMPLES, PROGRAMS, Case, Puppet, main, wait_for

HELLO = EXAMPLES / "hello"


class RunTest(Case):
    def start_run(self, **options):
        command = [BIN / "tracectl", "run", "-o", "x.trace", "--", PROGRAMS / "puppet"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return Puppet(self.spawn(*command, **pipes, **options))

    def test_descendants_are_traced_and_only_the_file_is_left(self):
        self.ctl("run", "-o", "x.trace", "--", "sh", "-c", f"{HELLO}; {HELLO} & wait")
        self.assertEqual(self.info("x.trace")["process_count"], 2)
        self.assertEqual(os.listdir(self.dir), ["x.trace"])

    def test_exit_statuses(self):
        self.ctl("run", "-o", "a.trace", "--", "sh", "-c", f"{HELLO}; exit 7", status=7)
        self.ctl("run", "-o", "b.trace", "--", "sh", "-c", f"{HELLO}; kill -9 $$", status=137)
        self.assert_fails("capture is empty", "run", "--", "true", status=125)
        self.assert_fails("capture is empty", "run", "false", status=1)
        self.assert_fails("cannot run no-such-thing", "run", "--", "no-such-thing", status=127)
        self.assert_fails("cannot run /", "run", "--", "/", status=126)
        self.assertEqual(sorted(os.listdir(self.dir)), ["a.trace", "b.trace"])

    def test_streams_descriptors_and_flags_reach_the_command(self):
        with open(self.dir / "side", "w") as side:
            script = f'{HELLO} >/dev/null; cat; echo "$@" >&2; echo side >&{side.fileno()}; ls /proc/$$/fd'
            command = [
                "run",
                "-o",
                "x.trace",
                "--",
                "bash",
                "-c",
                script + "; true",
                "-",
                "--force",
                "--",
            ]
            result = self.ctl(*command, input="in\n", pass_fds=[side.fileno()])
            self.assertEqual(
                sorted(result.stdout.split()), sorted(["in", "0", "1", "2", str(side.fileno())])
            )
        self.assertEqual(result.stderr.splitlines()[0], "--force --")
        self.assertEqual((self.dir / "side").read_text(), "side\n")

    def test_a_signal_reaches_the_command_and_the_trace_is_saved(self):
        run = self.start_run()
        run.do("begin a open")
        run.process.terminate()
        self.assertEqual(run.process.wait(), 128 + signal.SIGTERM)
        self.assertTrue(self.events("x.trace")[0]["unfinished"])

    def test_names(self):
        env = {"SLURM_PROCID": "3", "SLURM_JOB_ID": "42"}
        self.ctl("run", "-o", "%h-%r-%j-%%.pftrace", "--", HELLO, env=env)
        self.assertEqual(os.listdir(self.dir), [f"{socket.gethostname()}-3-42-%.pftrace"])
        self.assert_fails(
            "no launcher gave a rank", "run", "-o", "%r.trace", "--", HELLO, status=125
        )
        for _ in range(2):
            self.ctl("run", HELLO)
        self.assertEqual(len(list(self.dir.glob("hello-*.trace"))), 2)

    def test_a_clash_fails_before_the_command_starts(self):
        run = self.start_run()
        run.do("instant a x")
        self.assert_fails("another run", "run", "-o", "x.trace", "--", "touch", "ran", status=125)
        self.assertEqual(run.end(), 0)
        self.assert_fails(
            "already exists", "run", "-o", "x.trace", "--", "touch", "ran", status=125
        )
        self.assertEqual((os.listdir(self.dir), self.names("x.trace")), (["x.trace"], ["x"]))

    def test_the_partial_directory_reads_during_the_job_and_after_its_group_is_killed(self):
        run = self.start_run(start_new_session=True)
        run.do("begin a open instant a early")
        wait_for(lambda: self.names("x.trace.partial/") == ["open", "early"])
        run.do("instant a late")
        os.killpg(run.pid, signal.SIGKILL)
        run.process.stderr.read()  # ends when the private daemon has
        self.assertEqual(self.names("x.trace.partial/"), ["open", "early", "late"])
        self.assertEqual(
            (self.info("x.trace.partial/")["gaps"], os.listdir(self.dir)), (0, ["x.trace.partial"])
        )

    def test_the_partial_directory_reads_when_its_daemon_is_killed_too(self):
        run = self.start_run(start_new_session=True)
        run.do("instant a early")
        wait_for(lambda: self.names("x.trace.partial/") == ["early"])
        env = {"TRACER_RUNTIME_DIR": str(next(self.dir.glob("tracerd-run-*")))}
        os.kill(self.json("status", env=env)["pid"], signal.SIGKILL)
        os.killpg(run.pid, signal.SIGKILL)
        run.process.stderr.read()
        self.assertEqual(self.names("x.trace.partial/"), ["early"])
        wait_for(lambda: self.causes("x.trace.partial/") == {"daemon_down"})


main()
