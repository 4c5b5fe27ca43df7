"""Preparing bots and playing matches with them. Every feature that plays a match starts here."""
