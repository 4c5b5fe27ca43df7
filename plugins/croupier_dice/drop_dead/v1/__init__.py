"""Code generated from `proto/croupier_dice/drop_dead/v1`."""
