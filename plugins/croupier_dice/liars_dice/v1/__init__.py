"""Code generated from `proto/croupier_dice/liars_dice/v1`."""
