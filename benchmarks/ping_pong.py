"""Measures bare gRPC, as a reference: one small message each way on a stream, without Croupier."""

import asyncio
import os
import queue
import sys
import time

os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc


async def serve(round_trips: int) -> float:
    """Start a client in another process, and return its round trips a second."""
    rate = asyncio.get_running_loop().create_future()

    async def ping(_requests: object, context: grpc.aio.ServicerContext) -> None:
        began = time.perf_counter()
        for _ in range(round_trips):
            await context.write(b"ping")
            await context.read()
        rate.set_result(round_trips / (time.perf_counter() - began))

    server = grpc.aio.server()
    methods = {"Ping": grpc.stream_stream_rpc_method_handler(ping)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Bench", methods)])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    client = await asyncio.create_subprocess_exec(sys.executable, __file__, address)
    await client.wait()
    await server.stop(None)
    return rate.result()


def answer(address: str) -> None:
    """Connect to the server, and echo every message."""
    replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        for message in channel.stream_stream("/Bench/Ping")(iter(replies.get, None)):
            replies.put(message)


if __name__ == "__main__":
    if sys.argv[1].isdigit():
        print(asyncio.run(serve(int(sys.argv[1]))))
    else:
        answer(sys.argv[1])
