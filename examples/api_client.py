#!/usr/bin/python3
"""Drives tracerd through its gRPC API: records a command, prints statistics and saves the trace.

Needs grpcio, protobuf and the module tracerd, which carries the stubs:

    ./api_client.py out.trace ./hello
"""

import os
import subprocess
import sys

import tracerd.api
from tracerd.v1 import answers_pb2, answers_pb2_grpc, tracer_pb2_grpc
from tracerd.v1 import tracer_pb2 as api


def main(output: str, command: list[str]) -> None:
    channel = tracerd.api.connect()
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
