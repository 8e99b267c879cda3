"""Runs the README's and the manual's `sh` and `python` blocks, each page in a fresh directory."""

import re
import shutil
import sys
import time

from harness import EXAMPLES, PROGRAMS, ROOT, Case, main

# tests/system runs these, on machines of their own.
ELSEWHERE = re.compile(r"^(\./dev|sudo|tracerd --check) ", re.M)


class DocsTest(Case):
    def prepare(self, name):
        """What the pages assume that the reader has."""
        page = self.dir / name
        page.mkdir()
        shutil.copy(EXAMPLES / "hello.c", page)
        (page / "solver").symlink_to(self.dir / "straggler_tour")
        if name in ("questions", "sql"):
            for copy in ("job", "base", "new"):
                shutil.copy(self.dir / "sample.trace", page / f"{copy}.trace")
        return page

    def test_every_link_of_the_installed_manual_leads_somewhere(self):
        pages = list((self.install() / "share/doc/tracer").glob("**/*.md"))
        links = [
            page.parent / link
            for page in pages
            for link in re.findall(r"]\(([\w./-]+)[#)]", page.read_text())
        ]
        self.assertGreater(len(links), 40)
        self.assertEqual([link for link in links if not link.exists()], [])

    def test_every_command(self):
        flags = self.run_program("pkg-config", "--cflags", "--libs", "mpich").stdout.split()
        self.build(PROGRAMS / "straggler_tour.c", *flags, "-ltracer")
        prefix = self.install()
        self.env["PATH"] = f"{prefix}/bin:{self.env['PATH']}"
        self.env |= {
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
            "PYTHONPATH": f"{prefix}/lib/python",
        }
        self.ctl("run", "-o", "sample.trace", "--", "clpeak", "--kernel-latency")
        self.record()
        program = self.puppet()
        ran = 0
        for path in sorted(ROOT.glob("dist/share/doc/tracer/**/*.md")):
            page = self.prepare(path.stem)
            if path.stem == "questions":
                self.ctl("start", "night", "--resume")
            blocks = re.findall(r"^```(sh|python)\n(.*?)^```", path.read_text(), re.M | re.S)
            for language, block in blocks:
                if ELSEWHERE.search(block):
                    continue
                program.do("begin app step end app begin app step")
                # The reader's own pid and times.
                block = block.replace("4242", str(program.pid))
                block = block.replace(
                    "03:15", time.strftime("%FT%TZ", time.gmtime(time.time() + 1))
                )
                block = re.sub(r"\+812(\d)\.\d+s", r"+\1ms", block)
                block = re.sub(r"(tracectl start .*)", r"\1; echo spans 9 | $PUPPET", block)
                shell = [sys.executable] if language == "python" else ["bash", "-euxo", "pipefail"]
                with self.subTest(block):
                    self.run_program(
                        *shell, "-c", block, cwd=page, env={"PUPPET": str(PROGRAMS / "puppet")}
                    )
                ran += 1
        self.assertGreater(ran, 12)


main()
