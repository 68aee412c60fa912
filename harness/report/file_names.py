"""Safe names for titles, kept apart where two titles differ only in what a name drops."""

import re
from collections import Counter


class FileNames:
    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()

    def claim(self, title: str) -> str:
        name = re.sub(r"[^a-z0-9]+", "-", title.lower())[:100].strip("-")
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}--{self._taken[name]}"
