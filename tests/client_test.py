"""What a program emits is what is read back."""

import signal

from harness import EXAMPLES, PROGRAMS, Case, main, wait_for


class ClientTest(Case):
    def test_arguments_and_counters_keep_their_types(self):
        self.record()
        self.perform("types")
        events = {event["name"]: event for event in self.events()}
        expected = {
            "int": -(2**63),
            "uint": 2**64 - 1,
            "double": 0.1,
            "bool": True,
            "string": 'é"\n',
        }
        self.assertEqual(
            events["span"]["args"], expected | {"pointer": "0x0", "enum": 2, "late": "text"}
        )
        self.assertEqual(
            [events[name]["value"] for name in ("integer", "real", "nan")], [-7, 2.5, "NaN"]
        )
        self.assertTrue(events["trigger"]["trigger"])
        self.assertEqual(
            events["blob"]["args"], {"pair[0]": -1, "pair[1]": 2, "ratio": 0.5, "tag": "abc"}
        )
        self.assertEqual((events["timed"]["kind"], events["timed"]["tid"]), ("span", 77))
        self.assert_accounted(8)

    def test_an_end_closes_the_newest_span_of_its_own_category(self):
        self.record()
        self.perform("begin a first spin 9 begin b second spin 9 end a spin 9 instant a mark end b")
        first, second, mark = self.events()
        self.assertLess(first["ts_ns"] + first["dur_ns"], mark["ts_ns"])
        self.assertGreaterEqual(second["ts_ns"] + second["dur_ns"], mark["ts_ns"])

    def test_durations_are_real_time_even_across_long_pauses(self):
        self.record()
        self.perform("begin a long spin 2500000 end a")
        self.assertGreaterEqual(self.events()[0]["dur_ns"], 2.499e9)
        self.assertLess(self.events()[0]["dur_ns"], self.info()["end_ns"])

    def test_the_monotonic_clock_serves_as_well(self):
        self.start_daemon("--clock", "monotonic")
        self.ctl("start")
        self.perform("begin a outer spans 5000 spin 2000 end a")
        self.assert_accounted(10002)
        self.assertGreaterEqual(self.stats()["outer"]["total_ns"], 1.99e6)

    def test_a_span_may_end_on_another_thread_and_its_id_be_used_again(self):
        self.record()
        self.perform("repeat 3 async-begin 5 thread async-end 5")
        self.assertEqual([("dur_ns" in event) for event in self.events()], [True] * 3)

    def test_halves_without_partners_get_no_duration(self):
        self.start_daemon()
        program = self.puppet()
        program.do("begin a early")
        self.ctl("start")
        program.do("end a", "begin a open", "async-begin 1", "async-end 2")
        events = self.events()
        self.assertFalse(any("dur_ns" in event for event in events))
        flags = [
            (event.get("begin_missing", False), event.get("unfinished", False)) for event in events
        ]
        self.assertEqual(flags, [(True, False), (False, True), (False, True), (True, False)])

    def test_sessions_turn_categories_on_and_off(self):
        self.start_daemon()
        program = self.puppet()
        gates = "enabled a enabled b evaluations"
        self.assertEqual(program.do(gates), "000.")
        self.assertIn("1 process matches", self.ctl("start", "one", "--category", "a").stdout)
        self.assertEqual(program.do(gates), "100.")
        self.ctl("start", "two", "--exclude-category", "a")
        self.assertEqual(program.do(gates, "instant a x instant b y", gates), "111.")
        self.ctl("stop", "one")
        self.assertEqual(program.do(gates), "011.")
        self.ctl("stop", "two")
        self.assertEqual(program.do(gates), "000.")
        self.assertEqual(self.names("one"), ["x"])
        self.assertEqual(self.names("two"), ["lazy", "y", "lazy", "lazy"])

    def test_one_thread_can_use_the_whole_ring(self):
        self.record()
        self.freeze(self.daemon)
        self.perform("spans 2000000")  # 30.5 of 32 MiB
        self.daemon.send_signal(signal.SIGCONT)
        self.assertEqual(self.assert_accounted(4_000_000)["dropped"], 0)

    def test_a_thousand_live_threads_lose_nothing(self):
        self.record()
        self.perform("threads 1000 1000")
        self.assertEqual(self.assert_accounted(2_000_000)["dropped"], 0)
        self.assertEqual(self.stats()["span"]["count"], 1_000_000)

    def test_processes_that_emit_once_and_exit_are_recorded(self):
        self.record()
        self.perform("repeat 1000 fork instant a once")
        self.run_program(PROGRAMS / "puppet", input="instant a once _exit\n")
        info = self.info()
        self.assertEqual((info["events"], info["process_count"]), (1001, 1001))

    def test_the_innermost_launcher_gives_rank_and_job(self):
        self.record()
        slurm = {"SLURM_PROCID": "1", "SLURM_JOB_ID": "s"}
        mpi = slurm | {"OMPI_COMM_WORLD_RANK": "2"}
        for env in ({}, slurm, mpi, mpi | {"RANK": "3", "TORCHELASTIC_RUN_ID": "t"}):
            self.perform("instant a x", env=env)
        labels = {(process.get("rank"), process["job"]) for process in self.info()["processes"]}
        self.assertEqual(labels, {(None, ""), (1, "s"), (2, "s"), (3, "t")})

    def test_a_process_joins_a_session_once_its_labels_match(self):
        self.record("--rank", 4)
        program = self.puppet()
        program.do("enabled a")
        wait_for(lambda: program.do("enabled a") == "0.")
        program.do("instant a before", "rank 4")
        wait_for(lambda: program.do("enabled a") == "1.")
        program.do("instant a after")
        self.assertEqual(self.names(), ["after"])

    def test_device_events_find_their_launches_in_any_order(self):
        self.record()
        program = self.puppet()
        program.do(
            "begin a outer begin b inner launch 1 end b",
            "complete first 1 5 0",
            "complete none 9 5 0",
        )
        self.info()  # ends the block
        program.do("launch 2", "complete second 1 5 0")
        self.info()
        program.do("complete third 2 5 0", "complete early 3 5 0")
        self.info()
        program.do("launch 3")
        stacks = {
            e["name"]: e.get("launch", {}).get("stack") for e in self.events("--kind", "device")
        }
        expected = {"first": ["outer", "inner"], "second": ["outer", "inner"], "third": ["outer"]}
        self.assertEqual(stacks, expected | {"early": ["outer"], "none": None})

    def test_impossible_device_stamps_are_kept_flagged_and_not_totalled(self):
        self.record()
        self.perform(
            "launch 1 complete good 1 5 0 launch 2 complete bad 2 5 -900000000 launch 3 complete good 3 5 0"
        )
        flags = [(e["name"], e.get("impossible", False)) for e in self.events("--kind", "device")]
        self.assertEqual(flags, [("good", False), ("bad", True), ("good", False)])
        self.assertNotIn("bad", self.stats())

    def test_the_inline_macros_write_the_documented_words(self):
        self.runtime.mkdir()
        self.run_program(PROGRAMS / "own_reader")

    def test_the_examples(self):
        self.record()
        for example in ("hello", "pipeline", "device"):
            self.run_program(EXAMPLES / example)
        self.assertEqual(
            self.names("--process", "hello", "--kind", "span"), ["main", "step", "step", "step"]
        )
        self.assertEqual(
            sorted(self.names("--thread", "decoder")), ["decode cat.png", "decode heron.png"]
        )
        self.assertEqual(
            [e["launch"]["stack"] for e in self.events("--kind", "device")], [["iteration"]] * 3
        )


main()
