"""What `save` writes for Perfetto."""

from harness import Case, main
from pftrace import fields, load


class PerfettoTest(Case):
    def export(self, *lines, **options):
        self.record()
        self.perform(*lines, **options)
        self.ctl("save", "-o", "x.pftrace")
        return load(self.dir / "x.pftrace")

    def test_every_span_keeps_its_time_even_if_it_overlaps_or_never_ends(self):
        slices, _, _ = self.export(
            "begin a open spans 3000 begin a one spin 5 begin b two spin 5 end a spin 5 end b",
            "async-begin 1 async-begin 2 spin 5 async-end 1 spin 5 async-end 2 instant a mark",
            "thread spans 3000",
        )

        def times(events):
            return sorted(
                (event["ts_ns"], event["name"], event.get("dur_ns", -1)) for event in events
            )

        self.assertEqual(times(slices), times(self.events()))

    def test_threads_queues_counters_and_one_arrow_for_each_kernel(self):
        slices, counters, tracks = self.export(
            "thread-name worker types launch 1", "repeat 3 complete kernel 1 5 0"
        )
        self.assertEqual(counters[:2], [("integer", 2**64 - 7), ("real", 2.5)])
        kernels = [piece for piece in slices if piece["name"] == "kernel"]
        tails = {flow: piece for piece in slices for flow in piece["out"]}
        self.assertEqual(len({kernel["in"][0] for kernel in kernels}), 3)
        for kernel in kernels:
            tail = tails[kernel["in"][0]]
            self.assertEqual(tracks[kernel["track"]][2], [b"toy #0 queue 1"])
            self.assertEqual(
                (tail["name"], fields(tracks[tail["track"]][4][0])[5]), ("toyLaunch", [b"worker"])
            )

    def test_losses_show(self):
        slices, _, _ = self.export("spans 10", *(f"instant category{n} x" for n in range(1100)))
        self.assertIn("DROPPED", [piece["name"] for piece in slices])


main()
