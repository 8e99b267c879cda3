"""Real daemons, programs and files for the end-to-end tests."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path.cwd()
BIN = ROOT / "dist/bin"
EXAMPLES = ROOT / "examples"
PROGRAMS = Path(os.environ.get("TRACER_TEST_PROGRAMS", ROOT / "tests/programs"))
# They are another processor's, from tests/system/aarch64.sh, and their counter is not the daemon's.
EMULATED = "TRACER_EMULATED" in os.environ
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
PATIENCE = 60  # seconds; only a failing test waits this long


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what}")
        time.sleep(0.005)
    return result


def native_only(test):
    """qemu-user has no exec, vfork or MADV_WIPEONFORK, and its memory is not the program's."""
    return None if EMULATED else test


def words(arguments):
    return [str(argument) for argument in arguments]


class Puppet:
    """Drives tests/programs/puppet, which answers each line once it has done it."""

    def __init__(self, process):
        self.process = process
        self.pid = process.pid

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def do(self, *lines):
        """Returns the last answer, which is empty if the program has died."""
        for line in lines:
            self.send(line)
            answer = self.process.stdout.readline().strip()
        return answer

    def end(self):
        self.process.stdin.close()
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)


class Case(unittest.TestCase):
    """Each test has a directory, and ends the processes that it started."""

    maxDiff = None
    bin = BIN
    programs = PROGRAMS
    sanitized = "TRACER_SANITIZED" in os.environ

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="tracer-test-", dir="/tmp"))
        self.addCleanup(shutil.rmtree, self.dir, ignore_errors=True)
        self.runtime = self.dir / "run"
        self.data = self.dir / "data"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.dir),
            "TMPDIR": str(self.dir),
            "TRACER_RUNTIME_DIR": str(self.runtime),
            "TZ": "UTC",
        }
        self.env |= {key: value for key, value in os.environ.items() if key.endswith("SAN_OPTIONS")}
        self.daemon = None

    @contextlib.contextmanager
    def own_processes(self):
        """Ends those that the block starts."""
        with contextlib.ExitStack() as stack:
            self.addCleanup = stack.callback
            stack.callback(delattr, self, "addCleanup")
            yield

    def spawn(self, *command, env=None, **options):
        options = {"cwd": self.dir, "text": True, **options}
        process = subprocess.Popen(words(command), env=self.env | (env or {}), **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def run_program(self, *command, env=None, status=0, **options):
        options = {"cwd": self.dir, "text": True, "timeout": 5 * PATIENCE, **options}
        result = subprocess.run(
            words(command), env=self.env | (env or {}), capture_output=True, **options
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result

    def install(self):
        prefix = self.dir / "installed"
        self.run_program(ROOT / "packaging/install.sh", ROOT / "dist", prefix)
        return prefix

    def build(self, source, *flags, compiler="gcc"):
        """Compiles against the installed tree, as a user would."""
        prefix = self.install()
        paths = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        self.run_program(compiler, *STRICT, source, *paths, *flags, "-o", source.stem)
        return self.dir / source.stem

    def start_daemon(self, *flags, prefix=(), **options):
        """Returns whether it got ready."""
        data = [] if "--data-dir" in flags else ["--data-dir", self.data]
        clock = ["--clock", "monotonic"] if EMULATED and "--clock" not in flags else []
        command = [*prefix, self.bin / "tracerd", *data, *clock, *flags]
        self.daemon = self.spawn(*command, stderr=subprocess.PIPE, **options)
        self.addCleanup(self.check_daemon, self.daemon)
        return any("ready" in line for line in self.daemon.stderr)

    def check_daemon(self, daemon):
        """A crash, or a sanitizer's report, fails the test."""
        daemon.send_signal(signal.SIGCONT)
        daemon.terminate()
        self.assertIn(daemon.wait(PATIENCE), (0, -signal.SIGKILL), daemon.stderr.read())

    def kill_daemon(self, number=signal.SIGKILL):
        self.daemon.send_signal(number)
        self.daemon.wait(PATIENCE)

    def freeze(self, process):
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)

    def record(self, *flags):
        self.assertTrue(self.start_daemon())
        self.ctl("start", *flags)

    def puppet(self, prefix=(), **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return Puppet(self.spawn(*prefix, self.programs / "puppet", **pipes, **options))

    def perform(self, *lines, **options):
        """Runs a puppet to its end."""
        return self.run_program(self.programs / "puppet", input="\n".join(lines) + "\n", **options)

    def rejoin(self, program):
        """Makes it emit until a new daemon has its ring. Returns how many records that took."""
        rounds = []
        wait_for(
            lambda: rounds.append(program.do("spans 64")) or self.json("status")["client_count"]
        )
        return 128 * len(rounds)

    def tally(self, name):
        return int.from_bytes((self.dir / name).read_bytes(), "little")

    def ctl(self, *arguments, **options):
        # TSan takes a second to suppress what it sees in gRPC. The unit tests cover tracectl's scans.
        if self.sanitized and arguments[:1] != ("run",):
            options["env"] = {"TSAN_OPTIONS": "report_bugs=0"} | (options.get("env") or {})
        return self.run_program(self.bin / "tracectl", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.ctl(*arguments, "--json", **options).stdout)

    def info(self, *arguments):
        return self.json("info", *arguments)

    def events(self, *arguments):
        return [
            json.loads(line) for line in self.ctl("query", *arguments, "--json").stdout.splitlines()
        ]

    def names(self, *arguments):
        return [event["name"] for event in self.events(*arguments)]

    def stats(self, *arguments):
        return {row["name"]: row for row in self.json("stats", *arguments)["rows"]}

    def causes(self, *arguments):
        return {loss["cause"] for loss in self.info(*arguments)["losses"]}

    def assert_accounted(self, emitted, *arguments):
        info = self.info(*arguments)
        self.assertEqual(info["records"] + info["dropped"] + info["evicted"], emitted, info)
        return info

    def assert_fails(self, message, *arguments, status=1, **options):
        """One line that holds `message`, and nothing else."""
        result = self.ctl(*arguments, status=status, **options)
        self.assertIn(message, result.stderr)
        self.assertEqual((len(result.stderr.splitlines()), result.stdout), (1, ""), result.stderr)


def main(as_root=False):
    """Writes the results where Bazel, and so `./dev test`, counts them.

    With `as_root` the tests have mounts of their own, and may act as other users.
    """
    if as_root and sys.argv[1:] != ["--inside"]:
        become_root = ["--map-auto", "--map-root-user"] if os.geteuid() != 0 else []
        os.execvp("unshare", ["unshare", "--mount", *become_root, *sys.orig_argv, "--inside"])
    loaded = unittest.defaultTestLoader.loadTestsFromName("__main__")
    wanted = os.environ.get("TESTBRIDGE_TEST_ONLY", "")
    tests = [test for suite in loaded for test in suite if wanted in test.id()]
    result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(tests))
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    if path := os.environ.get("XML_OUTPUT_FILE"):
        cases = [
            f'<testcase name="{t.id()}">{"<failure/>" * (t.id() in failed)}</testcase>'
            for t in tests
        ]
        Path(path).write_text(f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>\n")
    raise SystemExit(0 if result.wasSuccessful() else 1)
