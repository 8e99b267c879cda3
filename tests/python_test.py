"""The Python module, installed from its wheel."""

import sys
import textwrap

from harness import EXAMPLES, ROOT, Case, main


class PythonTest(Case):
    def setUp(self):
        super().setUp()
        self.env["PYTHONPATH"] = str(ROOT / "dist/lib/python")

    def trace(self, code):
        (self.dir / "program.py").write_text(
            "import asyncio, contextlib, threading\nimport tracerd\nfrom tracerd import span, instant\n"
            + textwrap.dedent(code)
        )
        self.ctl(
            "run", "-f", "-o", "x.trace", "--", sys.executable, "-Xdev", "-Werror", "program.py"
        )
        events = self.events("x.trace")
        self.assertEqual([e for e in events if "unfinished" in e or "begin_missing" in e], [])
        return events

    def assert_covers(self, span, first, last, after):
        end = span["ts_ns"] + span["dur_ns"]
        self.assertTrue(span["ts_ns"] <= first["ts_ns"] <= last["ts_ns"] <= end <= after["ts_ns"])

    def stacks(self):
        self.ctl("convert", "x.trace", "-o", "x.folded")
        return (self.dir / "x.folded").read_text()

    def test_the_wheel_installs_and_runs_the_example_without_grpcio(self):
        self.run_program(ROOT / "packaging/wheel.sh", self.install(), ".")
        self.run_program(sys.executable, "-m", "venv", "--without-pip", "venv")
        python, (wheel,) = self.dir / "venv/bin/python", self.dir.glob("tracerd-*-abi3-*.whl")
        del self.env["PYTHONPATH"]
        self.run_program(
            sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel
        )
        self.ctl("run", "-o", "x.trace", "--", python, EXAMPLES / "steps.py")
        self.assertEqual(self.names("x.trace"), ["step", "forward", "loss"] * 3)
        failure = self.run_program(python, "-c", "import tracerd.api", status=1).stderr
        self.assertIn("install tracerd[api]", failure)

    def test_the_api_example(self):
        self.start_daemon()
        output = self.run_program(
            sys.executable, EXAMPLES / "api_client.py", "x.trace", EXAMPLES / "hello"
        ).stdout
        self.assertRegex(output, r"step: 3 in \d+ ns\ndropped: 0")
        self.assertEqual(self.info("x.trace")["events"], 8)

    def test_values(self):
        events = self.trace(
            """
            import fractions, numpy
            class Broken:
                def __str__(self): raise ValueError
            instant("c", "é\\udc80", low=-2**63, high=2**64 - 1, huge=2**70, real=0.5, flag=True,
                    text="a\\0b", none=None, broken=Broken(), small=numpy.int8(-3), name="x",
                    half=numpy.float32(0.5), array=numpy.arange(1), yes=numpy.bool_(True), z=numpy.complex64(1j), ratio=fractions.Fraction(1, 4))
            instant("c", "many", **{f"k{i}\\udc80": [chr(0xdc80)] for i in range(100)})
            for value in (3, 2**70, numpy.arange(2)): tracerd.counter("c", "level", value)
            tracerd.trigger("c", "fired")
            with contextlib.suppress(KeyError), span("c", "failed", n=1): raise KeyError
            """
        )
        self.assertEqual(events[0]["name"], "é\\udc80")
        self.assertEqual(
            events[0]["args"],
            {
                "low": -(2**63),
                "high": 2**64 - 1,
                "huge": str(2**70),
                "real": 0.5,
                "flag": True,
            }
            | {"text": "a\0b", "none": "None", "broken": "(str() failed)", "small": -3, "name": "x"}
            | {"half": 0.5, "array": "[0]", "yes": True, "z": "1j", "ratio": 0.25},
        )
        self.assertEqual(len(events[1]["args"]), 32)
        self.assertEqual([event["value"] for event in events[2:5]], [3, 2.0**70, "NaN"])
        self.assertTrue(events[5]["trigger"])
        self.assertEqual(events[6]["args"], {"n": 1, "exception": "KeyError"})

    def test_large_ids_stay_distinct_in_sql_and_an_empty_name_empty_in_a_large_table(self):
        events = self.trace(
            """
            for i in range(9000): instant("fill", f"name {i}")
            for i in (1, 2): instant("c", "", id=2**63 + i)
            """
        )
        self.assertEqual(
            [event["name"] for event in events], [f"name {i}" for i in range(9000)] + [""] * 2
        )
        values = self.ctl("sql", "x.trace", "SELECT DISTINCT value FROM arguments").stdout.split()
        self.assertEqual(values[-2:], [str(2**63 + 1), str(2**63 + 2)])

    def test_misuse_raises_even_while_nothing_records(self):
        for call in ('span("c")', 'span("c", 1)', 'counter("c", "n", "1")', 'span("c", "n")(int)'):
            code = f"import tracerd; assert not tracerd.enabled('c'); tracerd.{call}"
            self.assertIn(
                "TypeError", self.run_program(sys.executable, "-c", code, status=1).stderr
            )

    def test_tasks_that_overlap_keep_their_own_durations(self):
        ways = {
            "with": "async def work(*a):\n with span('c', 'work'): await body(*a)",
            "shared": "s = span('c', 'work')\nasync def work(*a):\n with s: await body(*a)",
            "decorator": "work = span('c', 'work')(body)",
            "ExitStack": "async def work(*a):\n with contextlib.ExitStack() as s:\n"
            "  s.enter_context(span('c', 'work')); await body(*a)",
            "contextmanager": "@contextlib.contextmanager\ndef region():\n"
            " with span('c', 'work'): yield\nasync def work(*a):\n with region(): await body(*a)",
        }
        for way, work in ways.items():
            with self.subTest(way):
                events = self.trace(
                    "async def body(name, gate):\n"
                    " instant('c', name + '<'); await gate.wait(); instant('c', name + '>')\n"
                    f"{work}\n"
                    "async def main():\n"
                    " gates = {name: asyncio.Event() for name in 'ab'}\n"
                    " tasks = {n: asyncio.create_task(work(n, g)) for n, g in gates.items()}\n"
                    " await asyncio.sleep(0)\n"
                    " for n in 'ab': gates[n].set(); await tasks[n]; instant('c', n + '.')\n"
                    "asyncio.run(main())"
                )
                marks = {event["name"]: event for event in events}
                spans = [event for event in events if event["name"] == "work"]
                self.assertEqual(len(spans), 2)
                for name, span in zip("ab", spans):
                    self.assert_covers(span, *(marks[name + mark] for mark in "<>."))

    def test_generators_are_spanned_to_their_end_and_work_as_before(self):
        events = self.trace(
            """
            @span("c", "plain")
            def plain():
                instant("c", "first"); got = yield 1; instant("c", "last"); return got
            @span("c", "async")
            async def later():
                try: yield (yield 1)
                except KeyError: yield "caught"
            async def main():
                it = later()
                assert [await it.asend(None), await it.asend(2), await it.athrow(KeyError)] == [1, 2, "caught"]
                await it.aclose()
            with span("c", "next"): it = plain(); next(it)
            try: it.send(7)
            except StopIteration as end: instant("c", "after", got=end.value, name=plain.__name__)
            asyncio.run(main())
            """
        )
        named = {event["name"]: event for event in events}
        self.assert_covers(*(named[name] for name in ("plain", "first", "last", "after")))
        self.assertEqual(named["after"]["args"], {"got": 7, "name": "plain"})
        self.assertEqual(named["async"].get("args"), None)

    def test_plain_blocks_nest_also_under_helpers_and_a_running_loop(self):
        self.trace(
            """
            @contextlib.contextmanager
            def region():
                with span("c", "helper"): yield
            @span("c", "outer")
            def work():
                with region(), span("c", "inner"): sum(range(1000))
            async def main(): work()
            asyncio.run(main())
            """
        )
        self.assertIn("outer;helper;inner ", self.stacks())

    def test_a_block_left_out_of_order_ends_its_own_span(self):
        events = self.trace(
            """
            a, b = span("c", "a"), span("c", "b")
            a.__enter__(); b.__enter__(); instant("c", "both")
            a.__exit__(None, None, None); instant("c", "only b")
            b.__exit__(None, None, None); instant("c", "none")
            """
        )
        named = {event["name"]: event for event in events}
        self.assert_covers(named["a"], named["both"], named["both"], named["only b"])
        self.assert_covers(named["b"], named["only b"], named["only b"], named["none"])

    def test_threads_and_processes(self):
        events = self.trace(
            """
            import multiprocessing, sys
            shared = span("c", "work")
            def work():
                for _ in range(2000):
                    with shared: instant("c", "mark")
            if __name__ == "__main__":
                sys.setswitchinterval(1e-5)
                workers = [threading.Thread(target=work, name=f"worker {i}") for i in range(3)]
                workers[:0] = [multiprocessing.get_context(how).Process(target=work)
                               for how in ("fork", "forkserver", "spawn")]
                with span("c", "main"):
                    for worker in workers: worker.start()
                    for worker in workers: worker.join()
            """
        )
        self.assertEqual(len({event["pid"] for event in events}), 4)
        self.assert_accounted(2 + 6 * 2000 * 3, "x.trace")
        named = self.ctl("sql", "x.trace", "SELECT name FROM threads WHERE name LIKE 'worker _'")
        self.assertEqual(named.stdout.count("worker"), 3)

    def test_an_interruption_while_a_value_is_converted_reaches_the_program(self):
        events = self.trace(
            """
            class Slow:
                def __str__(self): raise KeyboardInterrupt
            for emit in (instant, lambda *a, **k: span(*a, **k).__enter__()):
                try: emit("c", "slow", value=Slow())
                except KeyboardInterrupt: instant("c", "caught")
            """
        )
        self.assertEqual([event["name"] for event in events], ["slow", "caught", "caught"])

    def test_a_block_from_before_the_session_ends_no_other(self):
        self.start_daemon()
        code = f"""if True:
            import subprocess, tracerd
            @tracerd.span("c", "work")
            def work(): yield
            early = work(); next(early)
            subprocess.run(["{self.bin}/tracectl", "start"])
            late = work(); next(late); list(early)
            tracerd.instant("c", "mark"); list(late)"""
        self.run_program(sys.executable, "-c", code)
        work, mark = self.events()
        self.assertGreaterEqual(work["ts_ns"] + work["dur_ns"], mark["ts_ns"])

    def test_nothing_leaks(self):
        self.trace(
            """
            import gc, sys, weakref
            class Owner: pass
            def once():
                owner = Owner(); owner.span = span("c", "n", owner=owner, big=2**70)
                def generate():
                    with owner.span: yield
                with contextlib.suppress(KeyError), owner.span: list(generate()); raise KeyError
            def blocks(rounds):
                for _ in range(rounds): once()
                gc.collect(); return sys.getallocatedblocks()
            assert -blocks(3000) + blocks(3000) < 1000
            """
        )


main()
