"""The installed headers and libraries, with the compilers' own command lines."""

import sys

from harness import EXAMPLES, STRICT, Case, main


class HeadersTest(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.include = f"-I{self.prefix}/include"

    def traced_names(self, program):
        self.run_program(self.prefix / "bin/tracectl", "run", "-f", "-o", "x.trace", "--", program)
        return self.names("x.trace")

    def test_c99_links_through_pkg_config_in_a_moved_tree(self):
        env = {"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        flags = self.run_program(
            "pkg-config", "--cflags", "--libs", "tracer", env=env
        ).stdout.split()
        self.run_program("gcc", "-std=c99", *STRICT, EXAMPLES / "hello.c", *flags, "-o", "hello")
        self.assertIn("done", self.traced_names("./hello"))

    def test_the_archive_links_into_a_wholly_static_c_program(self):
        archive = self.prefix / "lib/libtracer.a"
        self.run_program(
            "gcc", "-static", self.include, EXAMPLES / "hello.c", archive, "-o", "hello"
        )
        self.assertIn("done", self.traced_names("./hello"))

    def test_cxx17(self):
        archive = self.prefix / "lib/libtracer.a"
        self.run_program(
            "g++", "-std=c++17", *STRICT, self.include, EXAMPLES / "pipeline.cc", archive
        )
        self.assertIn("batch", self.traced_names("./a.out"))

    def test_disabled_programs_need_no_library(self):
        for compiler, source in (("gcc", "hello.c"), ("g++", "pipeline.cc")):
            self.run_program(compiler, "-DTRACER_DISABLE", *STRICT, self.include, EXAMPLES / source)
            self.run_program("./a.out")

    def test_a_name_that_is_no_literal_does_not_compile(self):
        for name, status in (('"x"', 0), ("name", 1)):
            source = f'#include <tracer/tracer.h>\nvoid f(const char* name) {{ TRACER_BEGIN("c", {name}); }}'
            for flags in ([], ["-DTRACER_DISABLE"]):
                command = ["gcc", "-fsyntax-only", *flags, self.include, "-xc", "-"]
                self.run_program(*command, input=source, status=status)

    def test_all_libraries_can_be_loaded_late_into_one_process(self):
        libraries = [path for path in self.prefix.glob("lib/**/*.so") if not path.is_symlink()]
        self.assertGreater(len(libraries), 6)
        code = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
        self.run_program(sys.executable, "-c", code, *libraries)
        for library in libraries:
            self.assertNotIn("<null>", self.run_program("readelf", "-rW", library).stdout)

    def test_the_library_needs_only_libc(self):
        dynamic = self.run_program("readelf", "-d", self.prefix / "lib/libtracer.so.1").stdout
        needed = [line.split("[")[1] for line in dynamic.splitlines() if "NEEDED" in line]
        self.assertEqual(
            [name for name in needed if not name.startswith("ld-linux")], ["libc.so.6]"]
        )


main()
