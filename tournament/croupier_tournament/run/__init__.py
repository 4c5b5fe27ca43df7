"""Playing a league's schedule and recording its results, and verifying them afterwards."""
