"""The tournament formats that come with Croupier."""
