"""The players that answer turns without gRPC. `croupier.server` has the one that uses it."""
