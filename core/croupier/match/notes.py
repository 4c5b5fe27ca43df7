"""The notes that bots keep with their decisions in one match."""

from collections import Counter

MAX_NOTED_A_SEAT = 10_000


class Notes:
    """Collects notes, and drops those of a seat that has used up its characters."""

    def __init__(self) -> None:
        self.by_step: dict[int, str] = {}
        self._characters: Counter[int] = Counter()

    def add(self, seat: int, step: int, note: str) -> None:
        """Keep a note, if it is not empty and there is room for it."""
        self._characters[seat] += len(note)
        if note and self._characters[seat] <= MAX_NOTED_A_SEAT:
            self.by_step[step] = note
