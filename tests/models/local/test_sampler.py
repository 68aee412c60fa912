from collections import Counter

import pytest
import torch

from harness import Request, UsageError
from harness.models.local.sampler import Sampler, choose, draw, guided_choice
from harness.models.local.speculation import as_text, guess


def test_guidance_can_choose_a_token_outside_both_top_twos():
    p, q = torch.tensor([0.6, 0.399999, 0.000001]), torch.tensor([0.6, 0.399, 0.001])
    assert guided_choice(p[None], q[None], gamma=3).tolist() == [2]


@pytest.mark.parametrize(
    ("top_p", "expected"), [(1, [0.15, 0.5, 0.05, 0.3]), (0.7, [0, 0.625, 0, 0.375]), (1e-9, [0, 1, 0, 0])]
)
def test_draws_follow_the_nucleus(top_p, expected):
    generator = torch.Generator().manual_seed(0)
    counts = Counter(draw(torch.tensor([[0.15, 0.5, 0.05, 0.3]] * 3000), top_p, [generator] * 3000).tolist())
    assert [counts[token] / 3000 for token in range(4)] == pytest.approx(expected, abs=0.03)
    assert all(expected[token] for token in counts)


def test_a_guess_continues_the_longest_match_rather_than_the_latest():
    guessed = guess(as_text([1, 2, 3, 4, 5, 9, 3, 7, 1, 2, 3]))
    assert (guessed.tokens[:2], guessed.matched) == ([4, 5], 3)
    assert guess(as_text([1, 2, 3])).tokens == []


@pytest.mark.parametrize("temperature", [0, 0.7])
def test_overflowed_logits_are_an_error_not_an_answer(temperature):
    with pytest.raises(UsageError, match="dtype"):
        choose(
            torch.tensor([[1.0, torch.nan, 2.0]]),
            [Sampler(Request((), 1, temperature=temperature, top_p=0.9)).turn([0], {})],
        )
