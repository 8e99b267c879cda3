"""Loads .pftrace files by the rules that Perfetto's importer follows."""

import struct
from collections import defaultdict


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
            slices.append(
                {
                    "name": names[event[10][0]],
                    "ts_ns": ns,
                    "track": track,
                    "out": event[47],
                    "in": event[48],
                }
            )
            if kind == 1:
                stacks[track].append(slices[-1])
    return slices, counters, tracks
