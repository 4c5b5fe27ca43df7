"""Code generated from `proto/croupier_dice/dice_traders/v1`."""
