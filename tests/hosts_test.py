"""Sources from different hosts, which here are namespaces with names and pids of their own."""

import json

from harness import Case, main

WORK = "repeat 3 begin a work spin {} end a begin a sync end a\n"


class HostsTest(Case):
    def test_equal_pids_stay_apart_and_the_doubt_is_stated(self):
        for rank, host in enumerate(("north", "south")):
            script = f'hostname {host} && exec "$@"'
            prefix = [
                "unshare",
                "--uts",
                "--pid",
                "--fork",
                "--mount-proc",
                "sh",
                "-c",
                script,
                "sh",
            ]
            command = [
                self.bin / "tracectl",
                "run",
                "-o",
                f"{host}.trace",
                "--",
                self.programs / "puppet",
            ]
            self.run_program(*prefix, *command, input=WORK.format(1000), env={"RANK": str(rank)})
        self.ctl("convert", "north.trace", "south.trace", "-o", "both.trace")
        for source in (["north.trace", "south.trace"], ["both.trace"]):
            answer = self.json("ranks", *source, "--name", "sync")
            self.assertEqual(
                (answer["hosts"], answer["ranks"][0]["process"]["host"]),
                (["north", "south"], "south"),
            )
            self.assertGreater(answer["clock_uncertainty_ns"], 0)
            result = self.ctl("stats", *source, "--name", "work", "--by", "process", "--json")
            self.assertIn("2 hosts are merged", result.stderr)
            self.assertEqual(
                sorted(
                    row["group"][0].startswith("south:")
                    for row in json.loads(result.stdout)["rows"]
                ),
                [False, True],
            )
            self.assertEqual({event.get("host") for event in self.events(*source)}, {None, "south"})


main(as_root=True)
