"""What people expect of any command, and `tracectl doctor`."""

import json
import os
import pty
import re
import signal
import subprocess
import sys

from harness import PATIENCE, ROOT, Case, main

SHARE = ROOT / "dist/share"


def heed_sigint():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class HabitsTest(Case):
    def complete(self, *words):
        script = (
            f'source {SHARE}/bash-completion/completions/tracectl; COMP_WORDS=("$@");'
            'COMP_CWORD=$(($# - 1)); "_${1##*/}" "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        )
        return self.run_program(
            "bash", "-c", script, "-", self.bin / words[0], *words[1:]
        ).stdout.split()

    def test_completion(self):
        self.record("night", "--on-trigger", "nan")
        (self.dir / "next.trace").touch()
        self.assertEqual(
            sorted(self.complete("tracectl", "st")), ["start", "stats", "status", "stop"]
        )
        self.assertEqual(self.complete("tracectl", "stop", ""), ["night"])
        self.assertEqual(self.complete("tracectl", "stats", "n"), ["next.trace", "night"])
        self.assertEqual(self.complete("tracectl", "save", "--o"), ["--output"])
        self.assertEqual(self.complete("tracectl", "run", "--adapters", "n"), ["none", "nvtx"])
        self.assertIn("bash", self.complete("tracectl", "run", "--", "bas"))
        self.assertEqual(self.complete("tracerd", "--me"), ["--metrics"])

    def test_man_pages_have_every_verb_and_flag(self):
        for program, section in (("tracectl", 1), ("tracerd", 8)):
            result = self.run_program(
                "man", "--warnings", "-l", SHARE / f"man/man{section}/{program}.{section}"
            )
            self.assertEqual(result.stderr, "")
            self.assertIn(
                self.run_program(self.bin / program, "--version").stdout.split()[1], result.stdout
            )
            verbs = [[verb] for verb in self.complete(program, "") if verb[0] != "-"]
            for verb in verbs or [[]]:
                for word in verb + self.complete(program, *verb, "--"):
                    self.assertIn(word, result.stdout)

    def test_a_terminal_gets_no_colour(self):
        self.record()
        self.perform("spans 10")
        for verb in (["status"], ["stats"], ["doctor"], ["top", "--count", "1"], ["--help"]):
            ours, theirs = pty.openpty()
            self.spawn(
                self.bin / "tracectl", *verb, stdout=theirs, stderr=theirs, env={"NO_COLOR": "1"}
            ).wait(PATIENCE)
            self.assertNotRegex(os.read(ours, 65536), rb"\x1b\[[\d;]*m")
            os.close(ours)
            os.close(theirs)

    def test_ctrl_c_ends_run_as_it_ended_the_command_once_the_trace_is_saved(self):
        command = ["run", "-o", "x.trace", "--", self.programs / "puppet"]
        self.ctl(*command, input="spans 1 raise 2", status=-signal.SIGINT, preexec_fn=heed_sigint)
        self.assert_accounted(2, "x.trace")

    def test_a_quiet_tail_ends_with_its_reader(self):
        self.record()
        tail = self.spawn(self.bin / "tracectl", "tail", stdout=subprocess.PIPE)
        tail.stdout.close()
        self.assertEqual(tail.wait(PATIENCE), -signal.SIGPIPE)

    def test_an_unknown_verb_is_named(self):
        self.assert_fails('no command "stat"', "stat", "x.trace", status=2)

    def test_a_closed_pipe_and_ctrl_c_end_a_read_quietly(self):
        self.record()
        self.perform("spans 100000")
        self.ctl("save", "-o", "x.trace")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        for source in ("default", "x.trace"):
            for ignores_sigpipe in (False, True):
                query = self.spawn(
                    self.bin / "tracectl",
                    "query",
                    source,
                    restore_signals=not ignores_sigpipe,
                    **pipes,
                )
                query.stdout.readline()
                query.stdout.close()
                self.assertIn(query.wait(PATIENCE), (-signal.SIGPIPE, 128 + signal.SIGPIPE))
                self.assertEqual(query.stderr.read(), "")
            query = self.spawn(
                self.bin / "tracectl",
                "query",
                source,
                preexec_fn=heed_sigint,
                **pipes,
            )
            query.stdout.readline()
            query.send_signal(signal.SIGINT)
            self.assertEqual((query.wait(PATIENCE), query.stderr.read()), (-signal.SIGINT, ""))


class DoctorTest(Case):
    def problems(self, *arguments, **options):
        result = self.ctl("doctor", *arguments, "--json", status=None, **options)
        findings = [json.loads(line) for line in result.stdout.splitlines()]
        problems = [f"{f['check']}: {f['text']}" for f in findings if f["verdict"] == "problem"]
        self.assertEqual(result.returncode, bool(problems))
        return "\n".join(problems)

    def test_each_missing_step_is_named(self):
        self.assertRegex(self.problems(), "directory: .* does not exist.*\ndaemon: no tracerd")
        self.start_daemon()
        self.assertRegex(self.problems(), "^session: none is running")
        self.ctl("start", "--process", "other")
        self.assertEqual(self.problems(), "")
        self.assertRegex(self.problems(env={"TRACER_RING_SIZE": "big"}), "^ring: ")
        program = self.puppet()
        program.do("thread-name x")
        self.assertRegex(self.problems(program.pid), "^program: .*no running session selects it")
        self.ctl("start", "all")
        self.assertEqual(self.problems(program.pid), "")

    def test_programs_that_cannot_join(self):
        self.record()
        astray = self.puppet(env={"TRACER_RUNTIME_DIR": "/nowhere"})
        astray.do("spans 1")
        self.assertRegex(
            self.problems(astray.pid), "^directory: its TRACER_RUNTIME_DIR is /nowhere"
        )
        hide = f'mount -t tmpfs none {self.runtime} && exec "$0"'
        contained = self.puppet(prefix=["unshare", "--map-root-user", "--mount", "sh", "-c", hide])
        contained.do("spans 1")
        self.assertRegex(self.problems(contained.pid), "^directory: its container")
        code = "import ctypes; ctypes.CDLL('libOpenCL.so.1'); print(flush=True); input()"
        bare = self.spawn(sys.executable, "-c", code, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        bare.stdout.readline()
        self.assertRegex(self.problems(bare.pid), "^adapters: .*opencl.*\nprogram: .*neither")
        bare.kill()
        bare.wait(PATIENCE)
        self.assertRegex(self.problems(bare.pid), "^program: there is no process")

    def test_a_slow_clock_is_noted(self):
        self.start_daemon("--clock", "monotonic")
        self.assertTrue(re.search("note +clock +.*monotonic", self.ctl("doctor", status=1).stdout))


main()
