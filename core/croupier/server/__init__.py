"""The host's side of gRPC: the server, the move clock, and the player for a bot on a stream."""
