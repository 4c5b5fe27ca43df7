"""Code generated from `proto/croupier_dice/horses/v1`."""
