"""Code generated from `proto/croupier_dice/martinetti/v1`."""
