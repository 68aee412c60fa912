"""The rule of guidance, for back ends that are told only the likeliest tokens."""

import math
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")
EPSILON = 1e-8


def guided_score(plain: float, guided: float, gamma: float) -> float:
    """Of a token with these two log-probabilities."""
    return (1 - gamma) * math.log(math.exp(plain) + EPSILON) + gamma * math.log(math.exp(guided) + EPSILON)


def top_choice(plain: Mapping[T, float], guided: Mapping[T, float], gamma: float) -> T:
    """Only the plain prompt's listed tokens can win, and one missing from the guided list has probability 0."""
    return max(plain, key=lambda token: guided_score(plain[token], guided.get(token, -math.inf), gamma))


def likeliest(logprobs: Mapping[T, float], count: int) -> dict[T, float]:
    return dict(sorted(logprobs.items(), key=lambda item: -item[1])[:count])


def certain_choice(plain: Mapping[int, float], guided: Mapping[int, float], gamma: float) -> int | None:
    """The token that the whole vocabulary would give, or None if one that either list lacks might beat it."""
    # A missing token is at best as likely as the last one listed or, where likelihood counts against it, impossible.
    best_p = min(plain.values()) if gamma < 1 else -math.inf
    best_q = min(guided.values()) if gamma > 0 else -math.inf
    unlisted = -1
    token = max(
        [unlisted, *sorted(plain.keys() | guided.keys())],
        key=lambda token: guided_score(plain.get(token, best_p), guided.get(token, best_q), gamma),
    )
    return token if token in plain and token in guided else None
