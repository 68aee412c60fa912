"""Where a model's thinking ends and its answer begins, in raw text."""

THINKING_MARKS = (("<think>", "</think>"), ("[THINK]", "[/THINK]"), ("<seed:think>", "</seed:think>"))
"""The marks that open and close a thought, for each family of models."""


def split_reasoning(text: str, starts_thinking: bool = False) -> tuple[str, str]:
    """Reasoning and answer, which is empty where the reasoning never ends."""
    for opening, closing in THINKING_MARKS:
        before, closed, after = text.partition(closing)
        opened = before.lstrip().startswith(opening)
        # Some templates put the opening mark in the prompt, so the closing one stands alone.
        alone = closed and opening not in before and (starts_thinking or after.startswith("\n"))
        if opened or alone:
            return before.lstrip().removeprefix(opening).strip(), after.lstrip("\n")
    return (text.strip(), "") if starts_thinking else ("", text)
