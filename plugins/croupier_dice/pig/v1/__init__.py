"""Code generated from `proto/croupier_dice/pig/v1`."""
