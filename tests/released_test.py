"""What each release stored, and a ring that its client wrote, read the same for ever.

Never change a folder in released/. For a release, add one: run this file with `--write` in
bazel-bin.
"""

import fcntl
import gzip
import json
import shutil
import signal
import socket
import struct
import sys
import time
from os import MFD_ALLOW_SEALING, memfd_create
from pathlib import Path

from harness import Case, main, wait_for

RELEASED = Path(__file__).parent / "released"
EVERY_KIND = (
    "rank 3 thread-name main types begin app step async-begin 1 launch 1 launch 2 depend 2 1",
    "complete kernel 1 5 0 complete kernel 2 5 0 complete early 3 5 0 thread async-end 1",
    "names 0 3 spans 20 end app trigger nan begin app open launch 3 launch 4 async-begin 2",
)
CHUNK_BYTES = 8192


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class ReleasedTest(Case):
    def releases(self):
        folders = sorted(RELEASED.iterdir())
        self.assertIn("0.1.0", [folder.name for folder in folders])
        return folders

    def assert_reads(self, source, release):
        """Later releases may add fields."""
        events, expected = self.events(source), lines_of(release / "events.jsonl")
        self.assertEqual(len(events), len(expected))
        for event, old in zip(events, expected):
            self.assertEqual({key: event.get(key) for key in old}, old)
        self.assertLessEqual(self.causes(source), {"daemon_down"})

    def test_saved_files_and_segments(self):
        for release in self.releases():
            for source in (release / "saved.trace", release / "session"):
                self.assert_reads(source, release)
                self.ctl("convert", source, "--force", "-o", "again.trace")
                self.assert_reads("again.trace", release)

    def test_a_daemon_takes_their_sessions_up(self):
        for release in self.releases():
            shutil.copytree(release / "session", self.data / "sessions" / release.name)
        self.start_daemon()
        for release in self.releases():
            self.assert_reads(release.name, release)
            records = self.info(release.name)["records"]
            self.ctl("start", release.name, "--resume")
            self.perform("spans 5")
            self.ctl("stop", release.name)
            self.assert_accounted(records + 10, release.name)

    def test_their_rings(self):
        self.start_daemon("--clock", "monotonic")
        for release in self.releases():
            self.ctl("start", "--replace")
            self.offer(bytearray(gzip.decompress((release / "ring.gz").read_bytes())))

            def lasting(events):
                """A span that another tool timed has its ticks in its payload, so is not moved."""
                keys = ("kind", "category", "name", "args", "value", "unfinished", "queue")
                return sorted(
                    repr([event.get(key) for key in keys])
                    + repr(event.get("launch", {}).get("stack"))
                    + repr(event["kind"] == "span" and event.get("dur_ns"))
                    for event in events
                    if event["name"] not in ("timed", "")
                )

            self.ctl("stop")
            self.assertEqual(lasting(self.events()), lasting(lines_of(release / "events.jsonl")))
            self.assert_accounted(self.info(release / "saved.trace")["records"])

    def offer(self, ring):
        """Moves its chunks' base ticks to the present, as docs/ring-layout.md places them."""
        version, chunk_count, ring_id = struct.unpack_from("<IIQ", ring, 8)
        places = [len(ring) - CHUNK_BYTES * (index + 1) + 16 for index in range(chunk_count)]
        ticks = {at: tick for at in places if (tick := struct.unpack_from("<Q", ring, at)[0])}
        shift = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW) - min(ticks.values())
        for at, tick in ticks.items():
            struct.pack_into("<Q", ring, at, tick + shift)
        file = self.enterContext(open(memfd_create("ring", MFD_ALLOW_SEALING), "wb", 0))
        file.write(ring)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        client = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        client.connect(str(self.runtime / "clients.sock"))
        socket.send_fds(
            client, [struct.pack("<4sHHQ", b"TRCR", version, 1, ring_id)], [file.fileno()]
        )
        wait_for(lambda: self.info()["unfinished"] == 2)

    def write_samples(self):
        folder = RELEASED / self.ctl("--version").stdout.split()[1]
        folder.mkdir(parents=True)
        self.start_daemon("--clock", "monotonic")
        self.ctl("start", "--on-slow", "1h")
        self.freeze(self.daemon)
        program = self.puppet(env={"TRACER_RING_SIZE": "64k"})
        program.do(*EVERY_KIND)
        fds = Path(f"/proc/{program.pid}/fd").iterdir()
        (ring,) = [fd for fd in fds if "tracer-ring" in str(fd.readlink())]
        (folder / "ring.gz").write_bytes(gzip.compress(ring.read_bytes(), mtime=0))
        self.daemon.send_signal(signal.SIGCONT)
        self.ctl("stop")
        self.ctl("save", "-o", folder / "saved.trace")
        (folder / "events.jsonl").write_text(self.ctl("query", "--json").stdout)
        shutil.copytree(self.data / "sessions/default", folder / "session")


if sys.argv[1:] == ["--write"]:
    ReleasedTest("write_samples").debug()
else:
    main()
