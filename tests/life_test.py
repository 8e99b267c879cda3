"""The client never harms its program, whatever that does."""

import signal
from pathlib import Path

from harness import PROGRAMS, ROOT, Case, main, native_only, wait_for


def memory_kib(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem")))


class ScenariosTest(Case):
    def live(self, *scenario, **options):
        """Returns the number of records that the program emitted."""
        self.record()
        self.env["LD_LIBRARY_PATH"] = str(ROOT / "dist/lib")
        result = self.run_program(PROGRAMS / "life", *scenario, **options)
        self.assertEqual(result.stderr, "")
        return int(result.stdout)

    def assert_whole(self, *scenario):
        info = self.assert_accounted(self.live(*scenario))
        self.assertEqual((info["dropped"], info["gaps"], info["unfinished"]), (0, 0, 0))
        return info

    def assert_forks_are_apart(self, scenario):
        self.assertEqual(self.assert_whole(scenario)["process_count"], 21)
        self.assertEqual(self.stats()["parent"]["count"], 20)

    def test_fork_amid_threads(self):
        self.assert_forks_are_apart("fork")

    @native_only
    def test_a_fork_that_bypasses_libc(self):
        self.assert_forks_are_apart("raw-fork")

    @native_only
    def test_fork_and_exec(self):
        self.assert_whole("fork-exec")

    @native_only
    def test_vfork(self):
        self.assert_whole("vfork")

    @native_only
    def test_a_first_trace_point_in_a_vfork_child(self):
        self.assert_whole("vfork-first")
        self.assertEqual(len({event["pid"] for event in self.events("--name", "span")}), 2)

    @native_only
    def test_a_vfork_child_neither_reconnects_nor_takes_a_lane(self):
        self.assertEqual(self.assert_accounted(self.live("vfork-seldom"))["dropped"], 3)

    @native_only
    def test_posix_spawn(self):
        self.assert_whole("spawn")

    def test_signal_handlers_are_stored_or_counted_and_spoil_no_span(self):
        self.assert_accounted(self.live("signals", env={"TRACER_RING_SIZE": "1g"}))
        stats = self.stats()
        self.assertGreater(stats["handler"]["count"], 1)
        self.assertEqual(stats["span"]["unfinished"], 0)

    def test_tracing_goes_on_after_longjmp_out_of_a_trace_point(self):
        self.live("longjmp", env={"TRACER_RING_SIZE": "1g"})
        self.assertEqual((self.stats()["afterwards"]["count"], self.info()["gaps"]), (100, 0))
        if not self.sanitized:  # whose large frames look like a handler's
            self.assertEqual(self.stats()["at once"]["count"], 100)

    def test_static_and_thread_local_constructors_and_destructors(self):
        self.live("statics", env={"LIFE_STATIC": "1"})
        self.assertEqual(self.names(), ["constructor"] * 2 + ["destructor"] * 2)

    def assert_one_timeline(self, plugin):
        self.assertEqual(self.assert_whole("plugin", PROGRAMS / plugin)["process_count"], 2)
        host, work = self.stats()["host"], self.stats()["work"]
        self.assertEqual(host["self_ns"], host["total_ns"] - work["total_ns"])

    def test_a_plugin_with_its_own_copy_of_the_client(self):
        self.assert_one_timeline("plugin_with_own_client.so")

    def test_the_shared_client_is_loaded_and_unloaded(self):
        self.assert_one_timeline("plugin_with_shared_client.so")

    def test_a_plugin_that_is_the_first_to_emit(self):
        self.assert_whole("plugin-alone", PROGRAMS / "plugin_with_shared_client.so")

    def test_closed_and_reused_descriptors(self):
        self.assert_whole("descriptors")

    def test_errno_threads_and_signals_are_left_alone(self):
        self.assert_whole("no-mark")
        self.run_program(PROGRAMS / "life", "no-mark", env={"TRACER_RUNTIME_DIR": "/nowhere"})

    def test_thread_cancellation(self):
        self.assert_whole("cancelled")


class DaemonTest(Case):
    def test_a_frozen_daemon_costs_only_counted_drops(self):
        self.record()
        self.freeze(self.daemon)
        self.perform(
            "numbered 0 500000", "repeat 20 fork instant a x", env={"TRACER_RING_SIZE": "1m"}
        )
        self.daemon.send_signal(signal.SIGCONT)
        self.assertGreater(self.assert_accounted(1_000_020)["dropped"], 0)

    def assert_joins_in_time(self, program):
        program.do("spin 2000000", "spans 128", "instant a joined")
        self.assertEqual(self.names("--name", "joined"), ["joined"])

    def test_a_program_joins_a_daemon_that_starts_later(self):
        program = self.puppet()
        program.do("spans 1000")
        self.record()
        self.assert_joins_in_time(program)

    def test_a_program_that_closed_its_descriptors_joins_the_next_daemon(self):
        self.record()
        program = self.puppet()
        program.do("spans 1000 close-all")
        self.kill_daemon()
        self.start_daemon()
        self.assert_joins_in_time(program)

    def test_an_idle_program_joins_a_restarted_daemon(self):
        self.start_daemon()
        program = self.puppet()
        program.do("spans 1000")
        self.kill_daemon()
        self.record()
        self.assert_joins_in_time(program)

    def test_a_program_that_cannot_make_a_ring_runs_and_status_says_why(self):
        self.record()
        program = self.puppet(prefix=["prlimit", "--fsize=1000000"])
        self.assertEqual(program.do("spans 1000"), ".")
        wait_for(lambda: "could not make a ring" in self.ctl("status").stdout)


class MemoryTest(Case):
    def assert_flat(self, program, work):
        """`work` gives the command for a round. Later rounds may take little more."""
        program.do(work(0))
        before = memory_kib(program.pid)
        for number in range(1, 5):
            program.do(work(number))
        if not self.sanitized:  # which keeps freed memory
            self.assertLess(memory_kib(program.pid) - before, 4096)

    @native_only
    def test_any_number_of_threads_over_a_lifetime(self):
        self.record()
        self.assert_flat(self.puppet(), lambda _: "repeat 5000 thread spans 1")
        self.assertEqual(self.assert_accounted(50_000)["dropped"], 0)

    def test_any_number_of_distinct_names(self):
        self.record()
        program = self.puppet(env={"TRACER_RING_SIZE": "2m"})
        self.assert_flat(program, lambda number: f"names {number * 200000} 200000")
        self.info()
        program.do("instant a late%20name")
        self.assert_accounted(1_000_001)
        self.assertEqual(self.names("--category", "a"), ["late name"])

    def test_with_no_daemon(self):
        self.assert_flat(self.puppet(), lambda _: "spans 5000000")


main()
