#!/usr/bin/python3
"""Drives tracerd through its gRPC API: records a command, prints statistics and saves the trace.

Needs python3-grpcio, python3-protobuf, and the stubs on PYTHONPATH:

    protoc -I PREFIX/share/tracer/proto --python_out=. --grpc_out=. \\
        --plugin=protoc-gen-grpc="$(command -v grpc_python_plugin)" \\
        tracer/v1/tracer.proto tracer/v1/answers.proto
    TRACER_RUNTIME_DIR=DIR ./api_client.py out.trace ./hello
"""

import os
import subprocess
import sys

import grpc
from tracer.v1 import answers_pb2, answers_pb2_grpc
from tracer.v1 import tracer_pb2 as api
from tracer.v1 import tracer_pb2_grpc


def main(output: str, command: list[str]) -> None:
    directory = os.environ.get("TRACER_RUNTIME_DIR", "/run/tracerd")
    channel = grpc.insecure_channel(f"unix:{directory}/control.sock")
    tracer, answers = tracer_pb2_grpc.TracerStub(channel), answers_pb2_grpc.AnswersStub(channel)
    name = f"example-{os.getpid()}"

    tracer.StartSession(api.StartSessionRequest(name=name), timeout=10)
    subprocess.run(command, check=True)
    tracer.StopSession(api.SessionName(name=name), timeout=10)

    scope = api.Scope(session=name)
    for response in answers.Stats(answers_pb2.StatsRequest(scope=scope)):
        for row in response.rows:
            print(f"{row.name}: {row.count} in {row.total_ns} ns")
    with open(output, "xb") as file:
        for response in tracer.Save(api.SaveRequest(scope=scope)):
            file.write(response.data)
    print(f"dropped: {response.coverage.dropped}")
    tracer.DeleteSession(api.SessionName(name=name), timeout=10)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
