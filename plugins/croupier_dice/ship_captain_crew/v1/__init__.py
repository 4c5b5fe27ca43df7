"""Code generated from `proto/croupier_dice/ship_captain_crew/v1`."""
