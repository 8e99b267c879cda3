"""Real, different users and namespaces."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAMS, ROOT, Case, Puppet, main, wait_for

SERVICE, ADMIN, ALICE, BOB = 1001, 1002, 1003, 1004
GROUP = 2000


def acting_as(uid, *groups):
    return {"user": uid, "group": uid, "extra_groups": list(groups)}


class UsersTest(Case):
    def setUp(self):
        super().setUp()
        # Other users may not be able to reach the build.
        self.bin = self.dir / "bin"
        shutil.copytree(ROOT / "dist/bin", self.bin)
        shutil.copy(PROGRAMS / "puppet", self.bin)
        self.programs = self.bin
        self.dir.chmod(0o755)
        os.chown(self.dir, SERVICE, SERVICE)

    def serve(self, *flags):
        self.assertTrue(
            self.start_daemon("--group", GROUP, *flags, umask=0, **acting_as(SERVICE, GROUP))
        )

    def test_any_user_may_emit_and_only_some_may_control_or_read(self):
        self.serve()
        self.ctl("start", **acting_as(ADMIN, GROUP))
        for uid in (ALICE, BOB):
            self.perform(f"instant a of{uid}", **acting_as(uid))
        self.assertEqual(self.names("--user", BOB), [f"of{BOB}"])
        self.ctl("stats", **acting_as(SERVICE))
        for verb in ("start", "stop", "query", "status"):
            self.assert_fails("you may not use", verb, **acting_as(ALICE))
        self.assert_fails("Permission denied", "info", self.data, **acting_as(ALICE))
        self.assertEqual([path for path in self.data.rglob("*") if path.stat().st_mode & 0o077], [])

    def test_captures_and_rules_have_budgets_for_each_user(self):
        self.serve("--max-capture-bytes-per-user", "1MiB")
        self.ctl("start", "--on-trigger", "*", "--after", "0s")
        (self.dir / "out").mkdir()
        (self.dir / "out").chmod(0o777)
        alice, bob = (self.puppet(**acting_as(uid)) for uid in (ALICE, BOB))
        for program in (alice, bob):
            self.assertEqual(program.do("capture 0 start 60000 1048576"), "0.")
            self.assertRegex(program.do("capture 1 start 60000 262144"), "^3.*budget")
        alice.do("trigger alice trigger alice")
        bob.do("trigger bob")
        self.assertEqual(bob.do("capture 0 stop 60000 capture 0 write 60000 out/x.trace"), "00.")
        self.assertEqual(self.names("out/x.trace"), ["bob"])
        wait_for(lambda: len(self.json("list")["snapshots"]) == 2)
        self.assert_fails("you may not use", "snapshot", **acting_as(ALICE))

    def test_session_names_cannot_leave_the_data_directory(self):
        self.serve()
        for name in ("../x", "..", ".", "a/b", "/tmp/x", ".hidden", "x" * 65, "a\nb"):
            for verb in ("start", "delete"):
                self.assert_fails("is not a session name", verb, name)
        self.assertEqual(os.listdir(self.data / "sessions"), [])

    def test_one_users_limit_leaves_the_others_alone(self):
        self.serve("--max-processes-per-user", 3, "--max-ring-bytes-per-user", "100m")
        self.ctl("start")
        for _ in range(4):
            self.puppet(env={"TRACER_RING_SIZE": "1m"}, **acting_as(ALICE)).do("instant a alice")
        self.puppet(env={"TRACER_RING_SIZE": "200m"}, **acting_as(BOB)).do("instant a greedy")
        self.perform("instant a bob", **acting_as(BOB))
        self.assertEqual(
            (self.names(), self.causes()), (["alice"] * 3 + ["bob"], {"ring_set_aside"})
        )
        status = self.ctl("status").stdout
        self.assertIn("3 connections, the limit", status)
        self.assertIn("--max-ring-bytes-per-user", status)

    def test_a_flood_evicts_the_flooders_history_first(self):
        self.serve()
        self.ctl("start", "--max-size", "512k")
        self.perform("instant a precious", **acting_as(ALICE))
        self.perform("numbered 0 400000", **acting_as(BOB))
        self.assertGreater(self.info()["evicted"], 0)
        self.assertEqual(self.names("--user", ALICE), ["precious"])

    def test_a_daemon_in_anothers_personal_directory_is_not_believed(self):
        self.runtime = self.dir / "tracerd"
        self.env["TRACER_RUNTIME_DIR"] = str(self.runtime)
        self.serve()
        self.ctl("start")
        env = {"TRACER_RUNTIME_DIR": "", "XDG_RUNTIME_DIR": str(self.dir)}
        for uid in (ALICE, SERVICE):
            self.perform(f"instant a of{uid}", env=env, **acting_as(uid))
        self.assertEqual(self.names(), [f"of{SERVICE}"])

    def test_an_unprivileged_daemon_gets_rings_back_from_their_processes(self):
        self.serve()
        self.ctl("start")
        program = self.puppet(**acting_as(ALICE))
        program.do("begin a outer numbered 0 100")
        self.info()
        self.kill_daemon()
        program.do("numbered 100 100")
        self.serve()
        self.assertIn("ring_lost", self.causes())
        program.do("spin 600000 spans 128 end a")
        self.assertEqual(self.assert_accounted(658)["unfinished"], 0)
        self.assertEqual(self.causes(), {"daemon_down"})

    def test_the_daemon_has_no_network_socket(self):
        self.serve()
        self.ctl("start")
        self.freeze(self.daemon)  # or a descriptor might close while they are listed
        links = [str(link.readlink()) for link in Path(f"/proc/{self.daemon.pid}/fd").iterdir()]
        sockets = {link[8:-1] for link in links if link.startswith("socket:")}
        tables = "".join(Path(f"/proc/net/{name}").read_text() for name in ("tcp", "udp"))
        self.assertTrue(sockets)
        self.assertEqual(sockets & set(tables.split()), set())


class NamespacesTest(Case):
    def contained(self, *flags):
        command = ["unshare", "--fork", "--kill-child", *flags, PROGRAMS / "puppet"]
        return Puppet(self.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    def test_two_containers_that_both_run_pid_1(self):
        self.record()
        for _ in range(2):
            self.contained("--pid", "--mount", "--mount-proc").do("spans 10")
        processes = self.info()["processes"]
        self.assertEqual([process["namespace_pid"] for process in processes], [1, 1])
        self.assertEqual(len({process["pid"] for process in processes} - {1}), 2)
        wait_for(lambda: self.ctl("status").stdout.count("(1 inside)") == 2)

    def test_a_time_namespace_changes_no_order(self):
        for clock in ("auto", "monotonic"):
            self.start_daemon("--clock", clock)
            self.ctl("start", "--replace")
            self.perform("instant a first")
            self.contained("--time", "--monotonic", 100000).do("instant a second")
            self.perform("instant a third")
            self.assertEqual(self.names(), ["first", "second", "third"])
            self.kill_daemon()


main(as_root=True)
