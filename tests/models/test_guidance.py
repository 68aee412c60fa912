import pytest
import torch

from harness.models.guidance import certain_choice, top_choice
from harness.models.local.sampler import guided_choice


def top(probabilities, count):
    values, tokens = probabilities.log().topk(count)
    return dict(zip(tokens.tolist(), values.tolist(), strict=True))


@pytest.mark.parametrize("gamma", [0.1, 0.5, 1.5, 3])
def test_a_certain_choice_is_that_of_the_whole_vocabulary(gamma):
    torch.manual_seed(0)
    certain = 0
    for trial in range(300):
        logits = torch.randn(200, dtype=torch.float64) * (1 + trial % 12)
        p, q = logits.softmax(0), (logits + torch.randn(200) * (trial % 5)).softmax(0)
        if (token := certain_choice(top(p, 2 + trial % 30), top(q, 2 + trial % 30), gamma)) is not None:
            certain += 1
            assert token == guided_choice(p[None], q[None], gamma)
    assert 50 < certain < 300


def test_a_token_outside_both_lists_leaves_a_doubt():
    p, q = torch.tensor([0.6, 0.399999, 0.000001]), torch.tensor([0.6, 0.399, 0.001])
    assert certain_choice(top(p, 2), top(q, 2), gamma=3) is None


@pytest.mark.parametrize("gamma", [0.5, 3])
@pytest.mark.parametrize("count", [1, 5, 500])
def test_the_top_k_rule_is_the_same_from_lists_and_from_the_whole_vocabulary(gamma, count):
    torch.manual_seed(0)
    logits = torch.randn(100, 200, dtype=torch.float64) * 4
    p, q = logits.softmax(1), (logits + torch.randn(100, 200) * 2).softmax(1)
    listed = [top_choice(*(top(each, min(count, 200)) for each in pair), gamma) for pair in zip(p, q, strict=True)]
    assert guided_choice(p, q, gamma, count).tolist() == listed
    assert (listed == guided_choice(p, q, gamma).tolist()) == (count == 500)
