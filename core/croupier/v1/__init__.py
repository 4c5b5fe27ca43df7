"""Code generated from `proto/croupier/v1`."""
