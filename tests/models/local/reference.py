"""Decoding in the plainest way: no cache, no batch, and the whole prompt again for every token."""

import torch

TIE = 1e-3  # float32 scores closer than this may come out in either order


@torch.inference_mode()
def scores(model, plain, guided=None, gamma=0.0):
    """The next token's scores, and the token that the plain prompt favours."""

    def distribution(ids):
        return (
            model(torch.tensor([ids], device=model.device), use_cache=False, logits_to_keep=1)
            .logits[0, -1]
            .float()
            .softmax(-1)
        )

    p = distribution(plain)
    q = p if guided is None else distribution(guided)
    return (1 - gamma) * torch.log(p + 1e-8) + gamma * torch.log(q + 1e-8), int(p.argmax())


def decode(model, count, plain, guided=None, gamma=0.0, end_ids=()):
    tokens = []
    while len(tokens) < count and not (tokens and tokens[-1] in end_ids):
        tokens.append(int(scores(model, plain + tokens, guided and guided + tokens, gamma)[0].argmax()))
    return tokens


def assert_same_but_for_a_tie(model, actual, expected, plain, guided=None, gamma=0.0):
    for place, (one, other) in enumerate(zip(actual, expected, strict=True)):
        if one != other:
            step, _ = scores(model, plain + actual[:place], guided and guided + actual[:place], gamma)
            assert abs(step[one] - step[other]) < TIE, f"token {place} differs: {actual} and {expected}"
            return
