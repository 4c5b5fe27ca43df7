"""A bot made of the generated messages alone. Its argument says how to behave."""

import json
import os
import queue
import sys
import time
from pathlib import Path

import grpc

from croupier.v1.service_pb2 import Answer, Hello, PlayRequest, PlayResponse

manner = sys.argv[1]
hello = Hello(token=os.environ["CROUPIER_TOKEN"], **json.loads(os.environ["CROUPIER_PARAMS"]))
if manner == "wrong-token":
    hello.token = "guess"
requests = queue.SimpleQueue()
requests.put(PlayRequest(hello=hello).SerializeToString())
channel = grpc.insecure_channel(os.environ["CROUPIER_ADDRESS"])
call = channel.stream_stream("/croupier.v1.CroupierService/Play")(iter(requests.get, None))


def send(**answer):
    requests.put(PlayRequest(answers=[Answer(**answer)]).SerializeToString())


try:
    for data in call:
        with Path("received").open("a") as file:
            print(data.hex(), file=file)
        for outcome in PlayResponse.FromString(data).outcomes:
            send(id=outcome.id)
        for turn in PlayResponse.FromString(data).turns:
            if manner == "hang-up":
                call.cancel()
                time.sleep(600)
            elif manner == "garbage":
                requests.put(b"\xff\xff\xff")
            elif manner == "unknown-id":
                send(id=turn.id, action=9999)
            elif manner == "blank":
                send(id=turn.id)
            elif manner == "chatter":
                for _ in range(6000):
                    send(id=turn.id + 1, action=turn.legal[0])
                    time.sleep(0.1)
            else:
                send(id=turn.id, action=turn.legal[0])
                if manner == "repeat":
                    send(id=turn.id, action=9999)
except grpc.RpcError as error:
    sys.exit(error.code().name)
