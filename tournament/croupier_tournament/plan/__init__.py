"""`croupier league plan`: estimates of a league's time, disk space and precision."""
