"""JSON, CSV, folded stacks and the report."""

import csv
import gzip
import json
import re
import signal

from harness import EXAMPLES, Case, main
from pftrace import load

NASTY = [
    b"=cmd|' /C calc'!A0",
    b'a"b,c\r\nd;e\\',
    b"</td><script>document.title='run'</script><img src=x>",
    b"\xff\x1b[2J\xe2\x80\xae",
]


def quoted(name):
    return "".join(f"%{byte:02x}" for byte in name)


class ExportsTest(Case):
    def saved(self, ending, *arguments):
        self.ctl("save", *arguments, "-f", "-o", f"x.{ending}")
        return (self.dir / f"x.{ending}").read_bytes()

    def render(self):
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        return self.run_program(
            "chromium",
            *flags,
            f"--user-data-dir={self.dir}/browser",
            "--dump-dom",
            f"file://{self.dir}/x.html",
        ).stdout

    def test_json_is_in_the_form_that_the_analysis_reads(self):
        self.ctl("run", "-o", "r.trace", "--", EXAMPLES / "saxpy", env={"RANK": "3"})
        text = self.saved("json", "r.trace")
        self.assertEqual(gzip.decompress(self.saved("JSON.gz", "r.trace")), text)
        self.assertEqual(re.search(rb'"rank":\s+(\d+)', text)[1], b"3")
        events = json.loads(text)["traceEvents"]
        self.assertEqual(events[0]["ph"], "M")
        slices = [event for event in events if event["ph"] == "X"]
        self.assertEqual(
            [(round(s["ts"] * 1000), round(s["dur"] * 1000)) for s in slices],
            [(e["ts_ns"], e["dur_ns"]) for e in self.events("r.trace") if "dur_ns" in e],
        )
        calls = {s["args"]["correlation"]: s["name"] for s in slices if s["cat"] == "cuda_runtime"}
        work = [
            (s["cat"], calls[s["args"]["correlation"]])
            for s in slices
            if s["args"].get("stream", 0) > 0
        ]
        self.assertEqual(
            work,
            [
                ("gpu_memcpy", "clEnqueueWriteBuffer"),
                *[("kernel", "clEnqueueNDRangeKernel")] * 3,
                ("gpu_memcpy", "clEnqueueReadBuffer"),
            ],
        )
        self.assertEqual([sum(event["ph"] == phase for event in events) for phase in "sf"], [5, 5])

    def test_spans_that_cross_get_tracks_of_their_own_in_json(self):
        self.record()
        self.perform("types begin a one spin 5 begin b two spin 5 end a spin 5 end b begin a open")
        events = {
            e["name"]: e
            for e in json.loads(self.saved("json"), parse_constant=self.fail)["traceEvents"]
        }
        self.assertNotEqual(events["one"]["tid"], events["two"]["tid"])
        self.assertTrue(events["open"]["args"]["unfinished"])

    def test_perfetto_has_an_arrow_for_each_wait(self):
        self.record()
        self.perform("launch 1 complete first 1 10 0 launch 2 depend 2 1 complete second 2 10 0")
        self.saved("pftrace")
        slices = {s["name"]: s for s in load(self.dir / "x.pftrace")[0]}
        self.assertIn(slices["waited for"]["out"][0], slices["second"]["in"])
        self.assertEqual(
            slices["waited for"]["ts_ns"], slices["first"]["ts_ns"] + slices["first"]["dur_ns"]
        )

    def test_any_name_stays_inert_text(self):
        self.record()
        for rank in "01":
            lines = (
                f"thread-name {n} process-name {n} repeat 2 begin a {n} spin 3000 launch {i} complete {n} {i} 10 0 end a"
                for i, n in enumerate(map(quoted, NASTY))
            )
            self.perform(*lines, f"begin a {quoted(NASTY[3])}", env={"RANK": rank})
        names = set(self.names("--category", "a"))
        self.assertLessEqual(
            names,
            {event["name"] for event in json.loads(self.saved("json").decode())["traceEvents"]},
        )
        rows = list(csv.reader(self.saved("csv").decode().splitlines(), strict=True))
        self.assertEqual((len(rows), {len(row) for row in rows}), (1 + len(self.events()), {16}))
        self.assertEqual(
            [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))], []
        )
        for line in self.saved("folded").decode().splitlines():
            self.assertRegex(line, r"^[^;]+(;[^;]+){1,3} \d+$")
        for verb in (
            ["stats", "--by", "process", "--slowest", 1],
            ["idle"],
            ["pending"],
            ["ranks", "--name", "*"],
            ["diff", "default", "default"],
            ["sql", "SELECT name FROM spans"],
        ):
            self.assertNotRegex(
                self.ctl(*verb, status=3 if verb[0] == "diff" else 0).stdout, "[\x1b\u202e]"
            )
        self.ctl("report", "-o", "x.html")
        page = self.render()
        self.assertIn("<title>default · tracer</title>", page)
        self.assertNotRegex(page, "<script|<img")
        self.assertIn("&lt;script&gt;", page)
        self.assertEqual(
            re.findall("<h2>(.*?)</h2>", page),
            [
                "Device use",
                "Timeline",
                "Durations",
                "Where the time goes",
                "Why the device is idle",
                "Ranks",
                "Open at the end",
            ],
        )

    def test_every_format_shows_losses(self):
        self.record()
        program = self.puppet(env={"TRACER_RING_SIZE": "64KiB"})
        program.do("spans 1")
        self.freeze(self.daemon)
        program.do("spans 100000")
        self.daemon.send_signal(signal.SIGCONT)
        dropped = self.info()["dropped"]
        for ending, text in {
            "json": f'"records":{dropped}',
            "csv": f",{dropped},",
            "folded": f"{dropped:,} records",
            "html": f"{dropped:,} records",
        }.items():
            self.assertIn(text, self.saved(ending).decode())

    def test_the_report_stays_small_for_the_worst_names(self):
        self.record()
        name = "%22" * 4000
        for _ in range(40):
            self.perform(
                *(f"begin a {n}{name} launch {n} complete {n}{name} {n} 1 0" for n in range(30))
            )
        self.assertLess(len(self.saved("html")), 2e6)
        self.assert_fails(".html", "report", "-o", "x.pdf")


main()
