"""The installed headers and libraries, with the compilers' own command lines."""

import itertools
import re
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

    def test_cmake(self):
        self.run_program(
            "cmake", "-S", EXAMPLES / "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}"
        )
        self.run_program("cmake", "--build", "build")
        for program in ("build/hello", "build/hello_static"):
            self.assertIn("done", self.traced_names(program))

    def test_every_header_and_macro_compiles_cleanly(self):
        headers = sorted(self.prefix.glob("include/**/*.h"))
        self.assertGreater(len(headers), 10)
        everything = [f"-include{header}" for header in headers if "detail" not in header.name]
        languages = (
            ("c", "c99", "hello.c"),
            ("c++", "c++17", "pipeline.cc"),
            ("c++", "c++20", "pipeline.cc"),
        )
        for compiler, (language, standard, source) in itertools.product(
            ("gcc", "clang"), languages
        ):
            command = [
                compiler,
                f"-x{language}",
                f"-std={standard}",
                *STRICT,
                "-fsyntax-only",
                self.include,
            ]
            self.run_program(
                *command, "-DCL_TARGET_OPENCL_VERSION=300", *everything, EXAMPLES / source
            )
            self.run_program(*command, "-DTRACER_DISABLE", EXAMPLES / source)

    def test_the_library_exports_what_the_headers_declare_under_its_version(self):
        library = self.prefix / "lib/libtracer.so"
        self.assertIn("soname: [libtracer.so.1]", self.run_program("readelf", "-d", library).stdout)
        exported = self.run_program("nm", "-Dj", "--defined-only", library).stdout.split()
        code = self.run_program(
            "gcc",
            "-E",
            "-P",
            self.include,
            "-includetracer/tracer.h",
            self.prefix / "include/tracer/capture.h",
        ).stdout
        declared = re.findall(r"\bextern [^;]*?\b(tracer_\w+)\s*(?:\(|__attribute__)", code)
        self.assertEqual(set(exported), {"TRACER_1"} | {f"{name}@@TRACER_1" for name in declared})

    def test_the_client_and_the_preloaded_hook_need_no_glibc_after_2_17(self):
        for library in (
            "libtracer.so.1",
            "python/tracerd/_native.abi3.so",
            "tracer/libtracer_level_zero_hook.so",
        ):
            needs = self.run_program("readelf", "-dV", self.prefix / "lib" / library).stdout
            self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs)), default=0), 17)
            self.assertNotRegex(needs, "GLIBCXX|GLIBC_ABI")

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
