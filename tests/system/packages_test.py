"""What `./dev package` made, and the README's first commands, on a machine that has nothing."""

from clean_root import PACKAGES, SOURCE, CleanRoot
from harness import Case, main

MAIN_JOB = """
tracectl run -o job.trace -- clpeak --kernel-latency
tracectl convert job.trace -o job.pftrace
tracectl stats job.trace
"""


class LintianTest(Case):
    def test_there_is_no_error(self):
        debs = list(PACKAGES.glob("*.deb"))
        self.assertEqual(len(debs), 4)
        self.assertNotRegex(self.run_program("lintian", *debs, status=None).stdout, "(?m)^E: ")


class TarballTest(Case):
    def test_it_runs_where_there_is_no_library_at_all(self):
        self.run_program("tar", "xf", *PACKAGES.glob("*.tar.gz"), "--strip-components=1")
        self.run_program(
            "gcc", "-static", "-Iinclude", SOURCE / "examples/hello.c", "lib/libtracer.a"
        )
        script = "mkdir proc dev tmp && mount -t proc proc proc && mount --rbind /dev dev"
        script += " && TMPDIR=/tmp exec chroot . /bin/tracectl run -o x.trace -- /a.out"
        self.run_program(
            "unshare", "--mount", "sh", "-c", script, env={"PATH": "/usr/sbin:/usr/bin"}
        )
        self.assertIn("done", self.names("x.trace"))


class PackagesTest(CleanRoot):
    def test_the_tarball_and_then_the_debs(self):
        self.bring(*PACKAGES.iterdir(), SOURCE / "examples")
        self.inside("tar xf /srv/tracer-*.tar.gz && mv tracer-* 'some where'", user="someone")
        self.apt("clpeak", "pocl-opencl-icd")
        output = self.inside('PATH="$HOME/some where/bin:$PATH"' + MAIN_JOB, user="someone")
        self.assertIn("clEnqueueNDRangeKernel", output)

        self.apt("/srv/*.deb", "gcc", "pkg-config", "cmake", "make")
        self.assertIn("clEnqueueNDRangeKernel", self.inside("rm job.*" + MAIN_JOB, user="someone"))
        linked = self.inside(
            """
            cc /srv/examples/hello.c $(pkg-config --cflags --libs tracer) -o hello
            cmake -S /srv/examples/cmake -B build && cmake --build build
            tracerd --check
            tracectl run -o hello.trace -- sh -c './hello; build/hello' && tracectl info hello.trace --json
            """,
            user="someone",
        )
        self.assertIn('"events":16', linked)

    def test_a_clone_runs_the_demo_for_a_user_with_sudo(self):
        self.apt("git", "sudo")
        self.run_program("git", "clone", "--bare", SOURCE, self.root / "srv/tracer.git")
        self.inside(
            "echo 'someone ALL=NOPASSWD: ALL' >/etc/sudoers.d/someone; chown -R someone /srv"
        )
        script = (
            "git clone file:///srv/tracer.git && cd tracer && ./dev demo && test -s demo.pftrace"
        )
        self.assertIn("clEnqueueNDRangeKernel", self.inside(script, user="someone", timeout=3600))


main()
