"""The host's side of gRPC: the server, the clock, and bots' processes."""
