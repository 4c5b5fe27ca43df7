"""Scheduling round robins and gauntlets for any number of seats, independently of the database."""
