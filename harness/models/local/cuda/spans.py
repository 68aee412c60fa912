"""Cuts what each token sees into spans of consecutive slots, and finds the tokens that see the same span."""

import numpy as np

from ..batch import Batch, spread
from ..speculation import LONGEST_GUESS

_SHORTEST_CHUNK = 512  # slots
_VISITS = 1 << 13  # of tokens to chunks; beyond so many, the chunks grow


class Spans:
    """A visit is one token's to one span. Visits to the same span are neighbours, in groups of at most `together`.

    A long piece's tokens make no visits to its own slots, which would take a span for each token.
    """

    def __init__(self, batch: Batch, window: int, together: int) -> None:
        is_long = batch.counts > 1 + LONGEST_GUESS
        in_long = is_long[batch.owners]
        self.long_tokens, self.long_bounds = np.flatnonzero(in_long), np.append(0, batch.counts[is_long].cumsum())

        highs = np.where(in_long, (batch.lengths - batch.counts)[batch.owners], batch.positions + 1)
        lows = np.clip(batch.positions + 1 - window, 0, highs) if window else np.zeros_like(highs)
        opens = np.append(True, np.diff(batch.paths) != 1)
        opens[batch.path_starts] = True
        starts = np.flatnonzero(opens)
        # In chunks, one token's long run keeps many cores busy, and rows that part after a prefix share most of it.
        chunk = _SHORTEST_CHUNK << int((highs - lows)[~in_long].sum() // (_SHORTEST_CHUNK * _VISITS)).bit_length()
        whole = is_long[batch.path_starts.searchsorted(starts, "right") - 1]
        runs, chunks = spread(0, np.where(whole, 1, -(-np.diff(starts, append=len(opens)) // chunk)))
        bounds = np.append(starts[runs] + chunks * chunk, len(opens))

        lows, highs = (batch.path_starts[batch.owners] + positions for positions in (lows, highs))
        firsts = bounds.searchsorted(lows, "right") - 1
        counts = np.where(highs > lows, bounds.searchsorted(highs) - firsts, 0)
        tokens, runs = spread(firsts, counts)
        begins = np.maximum(bounds[runs], lows[tokens])
        slots, lengths = batch.paths[begins].astype(np.int64), np.minimum(bounds[runs + 1], highs[tokens]) - begins

        spans = slots << 32 | lengths
        order = spans.argsort(kind="stable")
        self.visitors = tokens[order]
        self.ranks = spread(0, counts)[1][order]  # of each visit among its token's
        self.counts = counts  # of each token's visits
        _, alike = np.unique(spans, return_counts=True)
        groups = np.flatnonzero(spread(0, alike)[1] % together == 0)
        self.bounds, self.slots, self.lengths = (
            np.append(groups, len(order)),
            slots[order[groups]],
            lengths[order[groups]],
        )
