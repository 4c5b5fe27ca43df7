"""What an organiser hands out: the standings, a spreadsheet of them, and each bot's own record."""
