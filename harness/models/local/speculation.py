"""Guesses the next tokens from an earlier occurrence of the last ones. The model checks every guess."""

from dataclasses import dataclass

_MATCH_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
LONGEST_GUESS = 16


@dataclass(frozen=True)
class Guess:
    tokens: list[int]
    matched: int  # how many tokens before the guess equal those before its source


def as_text(tokens: list[int]) -> str:
    """One character a token, so that the search is `str.rfind`."""
    return "".join(map(chr, tokens))


def guess(history: str) -> Guess:
    """Continue the latest of the longest matches."""
    matched, end = 0, len(history) - 1
    for length in _MATCH_LENGTHS:
        place = history.rfind(history[-length:], 0, end)
        if place < 0:
            break
        matched, end = length, place + length
    following = history[end : end + LONGEST_GUESS] * LONGEST_GUESS if matched else ""  # a short cycle repeats
    return Guess([ord(token) for token in following[:LONGEST_GUESS]], matched)


class Odds:
    """How often a guessed token has been right, by the length of the match behind it."""

    def __init__(self) -> None:
        lengths = range(_MATCH_LENGTHS[-1] + LONGEST_GUESS)
        self._right = [8 * length / (length + 3) for length in lengths]
        self._tried = [8 for _ in lengths]

    def draft(self, guess: Guess, least_chance: float) -> list[int]:
        """The start of the guess that is likely enough to repay checking it."""
        chance = 1.0
        for index in range(len(guess.tokens)):
            chance *= self._right[guess.matched + index] / self._tried[guess.matched + index]
            if chance < least_chance:
                return guess.tokens[:index]
        return guess.tokens

    def learn(self, guess: Guess, chosen: list[int]) -> None:
        for length, (guessed, token) in enumerate(zip(guess.tokens, chosen, strict=False), guess.matched):
            self._tried[length] += 1
            self._right[length] += guessed == token
