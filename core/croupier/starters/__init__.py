"""The projects that `croupier new bot` writes."""
