"""Code generated from `proto/croupier_dice/aces/v1`."""
