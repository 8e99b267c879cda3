"""The gRPC API, from a client that we did not write."""

import contextlib
import importlib
import sys
import types
from pathlib import Path

import grpc
from harness import ROOT, Case, main, wait_for


class ApiTest(Case):
    def setUp(self):
        super().setUp()
        # The stubs alone: the package's extension may have a sanitizer, which this Python lacks.
        sys.modules["tracerd"] = types.ModuleType("tracerd")
        sys.modules["tracerd"].__path__ = [str(ROOT / "dist/lib/python/tracerd")]
        self.api = importlib.import_module("tracerd.v1.tracer_pb2")
        self.questions = importlib.import_module("tracerd.v1.answers_pb2")
        self.start_daemon("--stall-timeout", "200ms")
        self.stub = self.connect()
        self.answers = importlib.import_module("tracerd.v1.answers_pb2_grpc").AnswersStub(
            self.channel
        )

    def connect(self):
        # A small window, so that a reader that stops soon stalls the daemon's side too.
        options = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(f"unix:{self.runtime}/control.sock", options)
        self.addCleanup(self.channel.close)
        return importlib.import_module("tracerd.v1.tracer_pb2_grpc").TracerStub(self.channel)

    def assert_code(self, code, call, *arguments, **options):
        with self.assertRaises(grpc.RpcError) as raised:
            call(*arguments, **options)
        self.assertEqual(
            raised.exception.code(), getattr(grpc.StatusCode, code), raised.exception.details()
        )

    def stalled_query(self):
        stream = self.connect().Query(self.api.QueryRequest())
        next(stream)
        return stream

    def test_health_and_reflection(self):
        self.assertEqual(self.channel.unary_unary("/grpc.health.v1.Health/Check")(b""), b"\x08\x01")
        reflect = self.channel.stream_stream(
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        )
        list_services, describe = b"\x3a\x00", b"\x22\x10tracer.v1.Tracer"
        services, description = reflect(iter([list_services, describe]))
        self.assertIn(b"tracer.v1.Tracer", services)
        self.assertIn(b"StartSession", description)

    def test_status_codes(self):
        api, stub = self.api, self.stub
        self.assert_code("NOT_FOUND", stub.StopSession, api.SessionName())
        self.assert_code(
            "INVALID_ARGUMENT", stub.StartSession, api.StartSessionRequest(name="../x")
        )
        self.assert_code(
            "INVALID_ARGUMENT",
            stub.StartSession,
            api.StartSessionRequest(limits={"max_age_ns": -1}),
        )
        self.assertEqual(stub.StartSession(api.StartSessionRequest()).limits.max_bytes, 1 << 30)
        self.assert_code("ALREADY_EXISTS", stub.StartSession, api.StartSessionRequest())
        self.assert_code("FAILED_PRECONDITION", stub.DeleteSession, api.SessionName())
        self.assert_code("FAILED_PRECONDITION", list, stub.Save(api.SaveRequest()))

    def test_requests_have_limits(self):
        def request(size):
            return self.api.StartSessionRequest(selection={"categories": ["c" * size]})

        self.assert_code("INVALID_ARGUMENT", self.stub.StartSession, request(9000))
        self.assert_code("RESOURCE_EXHAUSTED", self.stub.StartSession, request(1 << 20))

    def test_diff_of_two_windows(self):
        self.ctl("start")
        self.perform(
            "repeat 50 begin a step spin 100 end a",
            "instant a now",
            "repeat 50 begin a step spin 2000 end a",
        )
        middle = {"after_start_ns": self.events("--name", "now")[0]["ts_ns"]}
        request = self.questions.DiffRequest(
            base={"scope": {"to": middle}}, changed={"scope": {"from": middle}}
        )
        self.assertEqual(
            list(self.answers.Diff(request))[-1].verdict, self.questions.DiffResponse.SLOWER
        )

    def test_endless_sql_is_cancelled(self):
        self.ctl("start")
        endless = (
            "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n"
        )
        streams = [
            self.answers.Sql(self.questions.SqlRequest(statement=endless)) for _ in range(16)
        ]
        for stream in streams:
            next(stream)
        self.assert_fails("16 reads", "info")
        for stream in streams:
            stream.cancel()
        wait_for(lambda: self.ctl("info", status=None).returncode == 0)

    def test_large_answers_come_in_small_messages(self):
        self.ctl("start")
        self.perform(*(f"begin a {n:04000} end a" for n in range(2000)))
        self.assertEqual(
            sum(len(r.rows) for r in self.answers.Stats(self.questions.StatsRequest())), 2000
        )
        self.assertEqual(sum(len(r.events) for r in self.stub.Query(self.api.QueryRequest())), 2000)

    def test_a_stalled_reader_holds_nothing_up_and_may_go_on(self):
        self.ctl("start")
        self.perform("spans 300000")
        stream = self.stalled_query()
        self.perform("spans 1000000")
        self.assertEqual(self.json("stop")["records"], 2_600_000)
        self.assertTrue(list(stream)[-1].HasField("coverage"))

    def test_reads_are_limited_and_deadlines_and_cancellation_end_them(self):
        self.ctl("start")
        self.perform("spans 1500000")
        self.assert_code(
            "DEADLINE_EXCEEDED", list, self.stub.Query(self.api.QueryRequest(), timeout=0.01)
        )
        wait_for(lambda: not self.open_segments(), "the read to end")
        streams = [self.stalled_query() for _ in range(16)]
        self.assert_code("RESOURCE_EXHAUSTED", self.stub.GetInfo, self.api.Scope())
        for stream in streams:
            stream.cancel()
        wait_for(lambda: not self.open_segments(), "the reads to end")
        self.assertEqual(self.stub.GetInfo(self.api.Scope()).events, 1_500_000)

    def open_segments(self):
        """Those that the daemon has open for reading."""
        found = []
        for link in Path(f"/proc/{self.daemon.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                if ".seg" in (target := str(link.readlink())) and not link.lstat().st_mode & 0o200:
                    found.append(target)
        return found

    def test_a_stalled_reader_cannot_pin_evicted_segments(self):
        self.ctl("start", "--max-size", "1MiB")
        self.perform("numbered 0 200000")
        stream = self.stalled_query()
        self.assertTrue(self.open_segments())
        self.perform("numbered 0 300000", "spin 100000", "numbered 0 300000")
        wait_for(lambda: not self.open_segments(), "the segments to be taken away")
        self.assert_code("ABORTED", list, stream)


main()
