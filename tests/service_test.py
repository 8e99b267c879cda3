"""tracerd under a service manager, its config file and its metrics."""

import os
import re
import select
import signal
import socket
import subprocess
import sys
import threading
import urllib.request

from harness import PATIENCE, ROOT, Case, main, wait_for

UNITS = ROOT / "dist/lib/systemd/system"

# Moves the descriptors to where sd_listen_fds() looks.
LAUNCH = """
import fcntl, os, sys
fds = [fcntl.fcntl(int(fd), fcntl.F_DUPFD_CLOEXEC, 512) for fd in sys.argv[1].split()]
os.closerange(3, 512)
for index, fd in enumerate(fds): os.dup2(fd, 3 + index)
os.execve(sys.argv[2], sys.argv[2:], os.environ | {"LISTEN_PID": str(os.getpid())})
"""


class Manager:
    """Keeps sockets and descriptors as systemd does. tests/system/boot_test.py has the real one."""

    def __init__(self, case):
        self.case = case
        self.stored = []
        self.messages = []
        case.runtime.mkdir()
        self.notify = self.bind("notify", socket.SOCK_DGRAM)
        self.bind_sockets()
        threading.Thread(target=self.serve, daemon=True).start()

    def bind(self, name, kind):
        (self.case.runtime / name).unlink(missing_ok=True)
        bound = self.case.enterContext(socket.socket(socket.AF_UNIX, kind))
        bound.bind(str(self.case.runtime / name))
        if kind != socket.SOCK_DGRAM:
            bound.listen(100)
        return bound

    def bind_sockets(self):
        self.sockets = [
            ("socket", self.bind(name, kind))
            for name, kind in (
                ("clients.sock", socket.SOCK_SEQPACKET),
                ("control.sock", socket.SOCK_STREAM),
            )
        ]

    def serve(self):
        while True:
            text, fds, _, _ = socket.recv_fds(self.notify, 4096, 4)
            fields = dict(line.split("=") for line in text.decode().splitlines())
            self.stored += [(fields["FDNAME"], open(fd, "rb", 0)) for fd in fds]
            if "FDSTOREREMOVE" in fields:
                self.stored = [entry for entry in self.stored if entry[0] != fields["FDNAME"]]
            self.messages += fields

    def settle(self):
        self.messages.clear()
        self.notify.sendto(b"SETTLED=1", self.notify.getsockname())
        wait_for(lambda: "SETTLED" in self.messages)

    def start(self, *flags, **env):
        self.settle()
        passed = self.sockets + self.stored[::-1]
        fds = [file.fileno() for _, file in passed]
        env |= {"NOTIFY_SOCKET": self.notify.getsockname(), "LISTEN_FDS": str(len(fds))}
        env |= {"LISTEN_FDNAMES": ":".join(name for name, _ in passed)}
        prefix = [sys.executable, "-c", LAUNCH, " ".join(map(str, fds))]
        return self.case.start_daemon(*flags, prefix=prefix, env=env, pass_fds=fds)


class ServiceTest(Case):
    def test_a_restart_loses_nothing_from_programs_that_exit_freeze_or_start_meanwhile(self):
        manager = Manager(self)
        manager.start()
        self.ctl("start")
        for round, number in enumerate((signal.SIGKILL, signal.SIGTERM), 1):
            leaving, frozen = self.puppet(), self.puppet()
            for program in (leaving, frozen):
                program.do("begin a whole spans 500")
            self.ctl("status")
            self.kill_daemon(number)
            for program in (leaving, frozen):
                program.do("spans 499 end a")
            leaving.end()
            self.freeze(frozen.process)
            self.perform("spans 1000")
            manager.start()
            self.assertEqual(self.assert_accounted(6000 * round)["losses"], [])
            self.assertEqual(self.stats()["whole"]["count"], 2 * round)
            frozen.kill()
        wait_for(lambda: [name for name, _ in manager.stored] == ["marker"])

    def test_a_kill_at_any_step_doubles_nothing_and_hides_no_loss(self):
        manager = Manager(self)
        lossy = ("accepted", "hello_read", "ring_withdrawn")
        whole = (
            "connection_kept",
            "ring_mapped",
            "block_written:2",
            "after_release:2",
            "ring_retired",
        )
        for point in lossy + whole:
            with self.subTest(point):
                manager.start()
                self.ctl("start", "--replace")
                self.kill_daemon(signal.SIGTERM)
                self.perform("spans 1000")
                manager.start(TRACER_KILL_AT=point)
                self.assertEqual(self.daemon.wait(PATIENCE), -signal.SIGKILL)
                manager.start()
                wait_for(lambda: self.json("status")["client_count"] == 0)
                info = self.info()
                self.assertEqual(info["records"], 0 if point in lossy[:2] else 2000)
                self.assertEqual(bool(info["losses"]), point in lossy, info)
                self.kill_daemon(signal.SIGTERM)

    def test_sockets_that_were_closed_meanwhile_leave_a_gap(self):
        manager = Manager(self)
        manager.start()
        self.ctl("start")
        self.kill_daemon()
        manager.bind_sockets()
        manager.start()
        self.assertEqual(self.causes(), {"daemon_down"})

    def test_a_program_joins_again_when_the_store_is_gone_and_the_notice_stale(self):
        manager = Manager(self)
        manager.start()
        program = self.puppet()
        program.do("spans 1")
        self.ctl("status")
        self.kill_daemon()
        manager.settle()
        for _, file in manager.stored:
            file.close()
        manager.stored.clear()
        wait_for(
            lambda: program.do("spans 64") and select.select([manager.sockets[0][1]], [], [], 0)[0]
        )
        manager.start()
        self.rejoin(program)
        self.assertEqual([client["problem"] for client in self.json("status")["clients"]], [""])

    def test_a_refused_program_joins_once_there_is_room(self):
        self.start_daemon(
            "--max-ring-bytes-per-user", "40m", prefix=["nohup"], stdout=subprocess.DEVNULL
        )
        self.daemon.send_signal(signal.SIGHUP)
        self.ctl("start", "--on-death=false")
        first, second = self.puppet(), self.puppet()
        first.do("spans 1")
        second.do("spans 1")
        status = self.json("status")
        self.assertEqual((status["client_count"], status["sessions"][0]["rules"]), (1, []))
        first.end()
        wait_for(
            lambda: second.do("spans 64")
            and self.ctl("doctor", second.pid, status=None).returncode == 0
        )

    def test_readiness_and_the_watchdog(self):
        manager = Manager(self)
        manager.start(WATCHDOG_USEC="400000")
        wait_for(lambda: "READY" in manager.messages and manager.messages.count("WATCHDOG") > 1)
        self.kill_daemon(signal.SIGTERM)
        wait_for(lambda: "STOPPING" in manager.messages)
        manager.settle()
        self.ctl(
            "run",
            "--",
            self.programs / "puppet",
            input="spans 1",
            env={"NOTIFY_SOCKET": manager.notify.getsockname()},
        )
        self.assertEqual(manager.messages, ["SETTLED"])

    def test_systemd_socket_activate(self):
        self.runtime.mkdir()
        command = [
            "systemd-socket-activate",
            "-l",
            self.runtime / "control.sock",
            self.bin / "tracerd",
        ]
        daemon = self.spawn(
            *command, "--runtime-dir", self.runtime, "--data-dir", self.data, stderr=subprocess.PIPE
        )
        self.assertIn("Listening", daemon.stderr.readline())
        self.ctl("start")
        self.perform("spans 10")
        self.check_daemon(daemon)
        self.assertEqual(self.info(self.data / "sessions/default")["records"], 20)
        self.assertTrue((self.runtime / "control.sock").exists())

    def test_the_units_are_valid_and_sandboxed(self):
        for unit in UNITS.iterdir():
            (self.dir / unit.name).write_text(unit.read_text().replace("/usr/bin", str(self.bin)))
        result = self.run_program(
            "systemd-analyze", "verify", "--man=no", *self.dir.glob("tracerd*")
        )
        self.assertNotIn("tracerd", result.stderr)
        self.run_program(
            "systemd-analyze",
            "security",
            "--offline=true",
            "--threshold=20",
            self.dir / "tracerd.service",
        )

    def test_the_journal_gets_priorities(self):
        (self.dir / "bad.conf").write_text("?")
        with open(self.dir / "log", "w") as log:
            stream = (self.dir / "log").stat()
            env = {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
            self.spawn(self.bin / "tracerd", "--config", "bad.conf", env=env, stderr=log).wait(
                PATIENCE
            )
        self.assertRegex((self.dir / "log").read_text(), r"^<3>bad.conf:1: ")


class ConfigTest(Case):
    def write(self, text):
        (self.dir / "my.conf").write_bytes(text.encode())
        return "my.conf"

    def session(self):
        return self.json("list")["sessions"][0]

    def test_sessions_are_always_on_and_follow_the_file(self):
        self.start_daemon(
            "--config",
            self.write(
                "\ufeffClock = Monotonic\r\n\r\n [Session night] # all night\r\nMAX_SIZE=1.5 GiB # or so\r\n"
                'before = 1min\r\non-death = Yes\r\ncategory = load, more ; two\r\ncategory = "a #b"\r\n'
            ),
        )
        self.assertEqual(self.json("status")["clock"], "monotonic")
        session = self.session()
        self.assertEqual(session["limits"]["max_bytes"], 3 << 29)
        self.assertEqual(session["selection"]["categories"], ["load, more", "load", "more", "a #b"])
        self.assertEqual([rule["before_ns"] for rule in session["rules"]], [60 * 10**9])
        self.assertIn(
            'night: only category "load, more", "load", "more", "a #b"', self.ctl("list").stdout
        )
        self.perform("spans 5")
        self.ctl("stop", "night")
        self.kill_daemon(signal.SIGTERM)
        config = self.write("clock = counter\n[session night]\non-death = off\n")
        self.start_daemon("--clock", "monotonic", "--config", config)
        self.assertEqual(self.json("status")["clock"], "monotonic")
        session = self.session()
        self.assertEqual((session["running"], session["records"], session["rules"]), (True, 10, []))
        self.assertEqual(
            (session["limits"]["max_bytes"], session["selection"]["categories"]), (1 << 30, [])
        )

    def test_check_names_the_line_at_fault(self):
        for text, fault in {
            "# fine\nmax-sise = 1G": ':2: there is no setting "max-sise"',
            "stall-timeout = 5": ":1: stall-timeout: ",
            "metrics = 80,443": ":1: metrics: ",
            "clock =": ":1: clock needs a value",
            "help": ':1: there is no setting "help"',
            "[night]": ":1: expected [session NAME]",
            "[session a/b]": ':1: "a/b" is not a session name',
            "[session a]\n[session a]": ':2: there is a session "a" already',
            "[session a]\nmetrics = 1": ':2: there is no setting "metrics" in a session',
            "[session a]\nduration = 1s": ":2: a session that is always on has no duration",
            "[session a]\ncategory = a b": ":2: category: for several",
            '[session a]\ncategory = "a", "b"': ":2: category: for several",
            "[session a]\nmax-size = 1k\nmax-age = 1s": ":2: the size limit is 1",
            "[session a]\nafter = 1s\nmax-age = 1s\n[session b]": ":2: --before, --after",
            "[session a]\non-death = maybe": ':2: on-death: "maybe" is not',
            "a = " + "b" * 5000: ":1: the line is longer",
        }.items():
            result = self.run_program(self.bin / "tracerd", "--check", self.write(text), status=2)
            self.assertIn("my.conf" + fault, result.stderr)
        self.assertIn(
            "none.conf",
            self.run_program(self.bin / "tracerd", "--check", "none.conf", status=2).stderr,
        )

    def test_the_shipped_file_is_valid_with_and_without_its_examples(self):
        shipped = (ROOT / "dist/share/tracer/tracerd.conf").read_text()
        for text, count in ((shipped, 0), (re.sub(r"^#(?=\S)", "", shipped, flags=re.M), 1)):
            result = self.run_program(self.bin / "tracerd", "--config", self.write(text), "--check")
            self.assertIn(f"is valid, with {count} session", result.stdout)

    def test_metrics(self):
        command = [self.bin / "tracerd", "--data-dir", self.data, "--metrics", "0"]
        self.daemon = self.spawn(*command, stderr=subprocess.PIPE)
        self.addCleanup(self.check_daemon, self.daemon)
        url = re.search(r"http://127.0.0.1:(\d+)/metrics", self.daemon.stderr.readline())
        self.ctl("start")
        program = self.puppet(env={"TRACER_RING_SIZE": "64k"})
        program.do("spans 1")
        self.freeze(self.daemon)
        program.do("spans 49999")
        self.daemon.send_signal(signal.SIGCONT)
        info = self.assert_accounted(100000)
        text = urllib.request.urlopen(url[0]).read().decode()
        self.run_program(os.environ["PROMTOOL"], "check", "metrics", input=text)
        values = {
            line.split()[0]: float(line.split()[1]) for line in text.splitlines() if line[0] != "#"
        }
        for name, value in (
            ("records_total", info["records"]),
            ("dropped_records_total", info["dropped"]),
            ("bytes", self.session()["bytes"]),
        ):
            self.assertGreater(value, 0)
            self.assertEqual(values[f'tracerd_session_{name}{{session="default"}}'], value)
        self.assertEqual(values["tracerd_processes"], 1)
        self.assertTrue(0 < values["tracerd_drain_lag_seconds"] < PATIENCE)

        other = {"TRACER_RUNTIME_DIR": str(self.dir / "other")}
        self.assertTrue(self.start_daemon("--data-dir", "more", "--metrics", url[1], env=other))
        self.assertIn("cannot serve metrics", self.json("status", env=other)["problems"][0])


main()
