"""Full disks, failed writes, syncing, reboots and segments on their own."""

import os
import re
import resource
import shutil
import signal

from harness import BIN, Case, main, wait_for


class FullDiskTest(Case):
    def setUp(self):
        super().setUp()
        self.data.mkdir()
        self.run_program("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", self.data)
        self.addCleanup(self.run_program, "umount", "--lazy", self.data)
        self.record()
        self.program = self.puppet()

    def fill(self):
        self.run_program("dd", "if=/dev/zero", f"of={self.data}/filler", "bs=4k", status=1)

    def test_losses_are_counted_and_recording_resumes(self):
        self.program.do("begin a outer numbered 0 1000")
        self.info()
        self.fill()
        self.program.do("numbered 1000 20000")
        self.assertEqual(self.assert_accounted(42_001)["dropped"], 40_000)
        self.assertIn("No space left", self.ctl("status").stdout)
        self.assert_fails("No space left", "start", "other")
        self.assert_fails("No space left", "save", "-o", self.data / "x.trace")
        (self.data / "filler").unlink()
        self.program.do("numbered 21000 1000 end a")
        self.assertEqual(self.assert_accounted(44_002)["dropped"], 40_000)
        self.assertEqual(
            (self.stats()["outer"]["count"], self.stats()["numbered"]["count"]), (1, 2000)
        )

    def assert_counted_once_across_a_restart(self, emitted):
        self.program.do("numbered 0 20000")
        self.info()
        self.kill_daemon()
        self.assertTrue(self.start_daemon())
        (self.data / "filler").unlink()
        emitted += self.rejoin(self.program)
        self.program.do("instant a after")
        self.assert_accounted(emitted + 40_001)
        self.assertEqual(self.names("--name", "after"), ["after"])

    def test_what_was_counted_as_lost_is_not_also_stored_after_a_restart(self):
        self.program.do("instant a before")
        self.info()
        self.fill()
        self.assert_counted_once_across_a_restart(1)

    def test_likewise_if_the_process_never_had_a_block_written(self):
        self.fill()
        self.assert_counted_once_across_a_restart(0)


class DiskTest(Case):
    def segments(self):
        return sorted(self.data.rglob("*.seg"))

    def test_a_write_that_fails_halfway_leaves_no_damage(self):
        self.record()
        self.perform("numbered 0 50000")
        self.info()
        limit = self.segments()[0].stat().st_size + 1000
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        self.perform("numbered 0 20000")
        self.info()
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self.perform("numbered 0 5")
        self.ctl("stop")
        self.assertEqual(self.assert_accounted(140_010, self.data)["dropped"], 40_000)
        self.assertEqual(self.causes(self.data), {"write_failed"})

    def test_sealed_segments_and_saved_files_are_synced(self):
        log = self.dir / "calls"
        strace = ["strace", "-D", "-f", "-y", "-A", "-o", log, "-e", "trace=fsync,linkat"]
        no_leak_check = {"ASAN_OPTIONS": "detect_leaks=0"}  # it cannot run under ptrace
        self.start_daemon(prefix=strace, env=no_leak_check)
        self.ctl("start", "--max-size", "2m")
        self.perform("numbered 0 100000")
        self.ctl("stop")
        self.assertGreater(len(self.segments()), 1)
        for path in [*self.segments(), self.data / "sessions/default"]:
            wait_for(lambda: f"<{path}>" in log.read_text())
        self.run_program(*strace, BIN / "tracectl", "save", "-o", "x.trace", env=no_leak_check)
        order = rf"fsync\(\d+<{self.dir}/#.*\n.*linkat.*x.trace.*\n.*fsync\(\d+<{self.dir}>"
        wait_for(lambda: re.search(order, log.read_text()))

    def test_the_last_segment_reads_alone(self):
        self.record("--max-size", "256k")
        program = self.puppet(env={"SLURM_PROCID": "3"})
        program.do("thread-name worker begin a ancient launch 1")
        for _ in range(100):
            program.do("numbered 0 4000")
            self.ctl("list")
        program.do("complete kernel 1 5 0")
        self.ctl("stop")
        shutil.copy(self.segments()[-1], self.dir / "alone.trace")
        self.assertGreater(int(self.segments()[-1].name.split("-")[0]), 50)
        events = {event["name"]: event for event in self.events("alone.trace", "--rank", 3)}
        self.assertEqual(events["ancient"]["thread_name"], "worker")
        self.assertIn("earlier segments are missing", self.ctl("info", "alone.trace").stdout)
        self.assertEqual(self.info("alone.trace")["boot_id"], self.info()["boot_id"])
        self.assertEqual(self.events("--kind", "device")[0]["launch"]["stack"], ["ancient"])

    def test_a_damaged_segment_costs_one_block_and_stops_no_daemon(self):
        self.record()
        for name in ("first", "second", "third"):
            self.perform(f"instant a {name}")
            self.info()
        self.kill_daemon()
        segment = self.segments()[0]
        segment.write_bytes(segment.read_bytes().replace(b"second", b"sec0nd"))
        self.start_daemon()
        self.perform("instant a fourth")
        self.assertEqual(self.names(), ["first", "third", "fourth"])
        self.assertIn("damaged", self.causes())

    def test_a_session_of_a_newer_version_is_named_and_left_alone(self):
        self.record()
        self.kill_daemon(signal.SIGTERM)
        manifest = self.data / "sessions/default/manifest"
        newer = manifest.read_bytes().replace(b"\r\n\x01\x00\xfe\xff", b"\r\n\x02\x00\xfd\xff")
        manifest.write_bytes(newer)
        self.assertTrue(self.start_daemon())
        self.assertIn("format version 2", self.ctl("status").stdout)
        self.assert_fails("cannot open", "start", "--replace")
        self.assertEqual(manifest.read_bytes(), newer)

    def test_a_session_goes_on_after_a_reboot(self):
        self.record()
        self.perform("instant a before")
        self.info()
        self.kill_daemon()
        (self.dir / "boot_id").write_text("another-boot\n")
        self.run_program("mount", "--bind", self.dir / "boot_id", "/proc/sys/kernel/random/boot_id")
        self.addCleanup(self.run_program, "umount", "/proc/sys/kernel/random/boot_id")
        self.start_daemon(
            "--clock", "monotonic"
        )  # whose ticks have nothing to do with the old ones
        self.perform("instant a after")
        self.assertEqual(
            (self.names(), self.info()["boot_id"]), (["before", "after"], "another-boot")
        )

    def test_two_daemons_cannot_share_a_directory(self):
        self.record()
        for flags in (["--data-dir", self.data, "--runtime-dir", "other"], ["--data-dir", "other"]):
            self.assertIn(
                "another tracerd", self.run_program(BIN / "tracerd", *flags, status=1).stderr
            )
        self.assertTrue(os.path.exists(self.runtime / "control.sock"))
        self.ctl("stop")


main(as_root=True)
