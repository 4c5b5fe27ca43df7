"""The site of a season: its public pages, the teams' own pages, and uploads."""
