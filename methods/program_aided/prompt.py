"""The shape of a prompt for a program."""

from collections.abc import Sequence

from harness import Message, Problem

FENCE = "```python\n"


def fenced(program: str) -> str:
    return f"{FENCE}{program.rstrip()}\n```"


def question_of(problem: Problem) -> str:
    return f"{problem.context}\n\n{problem.statement}" if problem.context else problem.statement


def few_shot(system: str, instruction: str, shown: Sequence[tuple[str, str]], asked: str) -> tuple[Message, ...]:
    """Turns for the `shown` pairs, then `asked`.

    Without examples, the system message joins the user's turn, where a base model sees it too.
    """
    texts = [*(text for pair in shown for text in pair), asked]
    texts[0] = "\n\n".join(filter(None, ["" if shown else system, instruction, texts[0]]))
    turns = tuple(Message("assistant" if position % 2 else "user", text) for position, text in enumerate(texts))
    return (Message("system", system), *turns) if shown else turns
