"""Loads .pftrace files by the rules that Perfetto's importer follows."""

import struct
from collections import defaultdict

from harness import Case, main


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields(data):
    found, at = defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else varint(data, at)
        if tag & 7 != 0:
            value, at = data[at : at + value], at + value
        found[tag >> 3].append(value)
    return found


def load(path):
    """Returns the slices and instants, the counter values and the tracks."""
    tracks, names, events = {}, {}, []
    for packet in map(fields, fields(path.read_bytes())[1]):
        for track in map(fields, packet[60]):
            tracks[track[1][0]] = track
        for entry in (fields(e) for interned in packet[12] for e in fields(interned)[2]):
            names[entry[1][0]] = entry[2][0].decode()
        for event in map(fields, packet[11]):
            assert event[11][0] in tracks, "an event comes before its track"
            events.append((packet[8][0], event))
    slices, counters, stacks = [], [], defaultdict(list)
    for ns, event in sorted(events, key=lambda pair: pair[0]):
        kind, track = event[9][0], event[11][0]
        if kind == 4:
            value = event[30][0] if event[30] else struct.unpack("d", event[44][0])[0]
            counters.append((tracks[track][2][0].decode(), value))
        elif kind == 2:
            opened = stacks[track].pop()
            opened["dur_ns"] = ns - opened["ts_ns"]
        else:
            slices.append({"name": names[event[10][0]], "ts_ns": ns, "track": track, "out": event[47], "in": event[48]})
            if kind == 1:
                stacks[track].append(slices[-1])
    return slices, counters, tracks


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
            return sorted((event["ts_ns"], event["name"], event.get("dur_ns", -1)) for event in events)

        self.assertEqual(times(slices), times(self.events()))

    def test_threads_queues_counters_and_one_arrow_for_each_kernel(self):
        slices, counters, tracks = self.export("thread-name worker types launch 1", "repeat 3 complete kernel 1 5 0")
        self.assertEqual(counters[:2], [("integer", 2**64 - 7), ("real", 2.5)])
        kernels = [piece for piece in slices if piece["name"] == "kernel"]
        tails = {flow: piece for piece in slices for flow in piece["out"]}
        self.assertEqual(len({kernel["in"][0] for kernel in kernels}), 3)
        for kernel in kernels:
            tail = tails[kernel["in"][0]]
            self.assertEqual(tracks[kernel["track"]][2], [b"toy #0 queue 1"])
            self.assertEqual((tail["name"], fields(tracks[tail["track"]][4][0])[5]), ("toyLaunch", [b"worker"]))

    def test_losses_show(self):
        slices, _, _ = self.export("spans 10", *(f"instant category{n} x" for n in range(1100)))
        self.assertIn("DROPPED", [piece["name"] for piece in slices])


main()
