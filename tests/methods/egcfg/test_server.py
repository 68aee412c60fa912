from harness.solving import solve
from tests.methods.egcfg.coder import PROBLEM, one_attempt
from tests.models.mock_server import tokens_of
from tests.models.serving import serving

PROGRAM = "def double(x):\n    return x {} 2\n```"


def completions(body):
    """Prefers "-" to "*", unless the prompt shows a run."""
    written = body["prompt"].rpartition("```python\n")[2]
    operator = "*" if "Run on" in body["prompt"] or "*" in written else "-"
    rest = PROGRAM.format(operator)[len(written) :]
    if body["max_tokens"] > 1:
        return rest
    token = tokens_of(rest)[0]
    top = {token: -0.2} | {other: -2.0 for other in (" *", " -") if token in (" *", " -") and other != token}
    choice = {"text": token, "finish_reason": "length", "logprobs": {"top_logprobs": [top]}}
    return {"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}


async def test_an_attempt_on_a_completions_server_is_guided_and_labelled_approximate(sandbox):
    async with serving(completions, api="completions") as (model, _):
        solved = await solve(one_attempt(prose=False), PROBLEM, model, sandbox)
    assert solved.best.accepted
    assert solved.best.trace["lines"][1]["changes"] == [{"offset": 12, "chosen": " *", "plain": " -"}]
    assert "approximate guidance (top 5)" in solved.ledger.notes
