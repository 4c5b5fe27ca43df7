"""Code generated from `proto/croupier_dice/confidence/v1`."""
