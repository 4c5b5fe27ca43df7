"""Finished matches: their stored and exported forms, their narration and their verification."""
