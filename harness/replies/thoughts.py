"""Where a model's thinking ends and its answer begins, in raw text."""

import re

THINKING_MARKS = (
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("<|channel>thought", "<channel|>"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
)
"""The marks that open and close a thought, for each family of models."""
BOX_OPENS, BOX_CLOSES = "<|begin_of_box|>", "<|end_of_box|>"
"""GLM's marks around its answer."""

_PAIRS = (*THINKING_MARKS, *((f"<{tag}>", f"</{tag}>") for tag in ("thinking", "thought", "reasoning")))
_OPENS = (
    *(re.escape(opening) for opening, _ in _PAIRS),
    # Without its special tokens, gpt-oss runs a channel's name into the text.
    r"\A\s{0,9}(?:assistant)?analysis(?:(?=[A-Z\d])(?!\w{1,40} ?[=(])|(?=(?s:.*?)assistantfinal))",
)
_CLOSES = (
    *(re.escape(closing) for _, closing in _PAIRS),
    r"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final[^\n]{0,30}?<\|message\|>",
    r"assistantfinal|\Afinal(?=[A-Z\d])(?!\w{1,40} ?[=(])",
)
_ENDS_TURN = (
    r"<[|\uff5c](?i:end[_▁]?of[_▁]?(?:text|sentence|turn|msg)\w{0,9}|im_end|eo[tm](?:_id)?|return|user)[|\uff5c]>",
    r"<end_of_turn>|<turn\|>|<(?:seed:)?eos>|<\|close\|>response<\|sep\|>",
    r"<\|end\|>(?!\s?<\|start\|>)|</s>(?=\s*+(?:\Z|</?s>))",
)
_OPENS_TURN = r"<\|start\|>assistant|<\|open\|>response<\|sep\|>"
# An opening mark in mid-sentence, as in "strip the <think> tag", is only mentioned.
_MARK = re.compile(
    rf"(?<!\w )(?P<opens>{'|'.join(_OPENS)})|(?P<closes>{'|'.join(_CLOSES)})"
    rf"|(?P<ends>{'|'.join(_ENDS_TURN)})|{_OPENS_TURN}"
)
_QUOTATION = re.compile(r"""(?<!\w)[rbf]?(['"`])(?:(?!\1).)*+(?P<closed>\1)?""")
_QUOTATION_REACH = 120


def split_reasoning(text: str, starts_thinking: bool = False) -> tuple[str, str]:
    """Reasoning and answer, which is empty where the reasoning never ends. Both stop where the turn does."""
    thoughts: list[str] = []
    said: list[str] = []
    start, end = 0, len(text)
    thinking, has_thought, lone_closer = starts_thinking, starts_thinking, False

    def take(stretch: str) -> None:
        nonlocal lone_closer
        # A lone closing mark ends a thought that the prompt opened, unless it merely trails the answer.
        if lone_closer and stretch.strip():
            thoughts.extend(said)
            said.clear()
            lone_closer = False
        if stretch:
            (thoughts if thinking else said).append(stretch)

    for mark in _MARK.finditer(text):
        if not thinking and _is_quoted(mark):
            continue
        if mark["ends"]:
            end = mark.start()
            break
        take(text[start : mark.start()])
        lone_closer |= bool(mark["closes"]) and not has_thought
        has_thought |= bool(mark["opens"])
        start, thinking = mark.end(), bool(mark["opens"]) or (thinking and not mark["closes"])
    take(text[start:end])
    answer = "\n".join(filter(str.strip, said)).lstrip("\n") if start else "".join(said)
    return "\n".join(thoughts).strip(), answer


def after_reasoning(reply: str) -> str:
    """What a model says once it has finished thinking, without its marks: nothing, if it never does."""
    return with_answer_box(reply).replace(BOX_OPENS, "").replace(BOX_CLOSES, "")


def with_answer_box(reply: str) -> str:
    """Like `after_reasoning`, but the marks that single out an answer stay."""
    return split_reasoning(reply.replace("\r\n", "\n").replace("\r", "\n"))[1]


def _is_quoted(mark: re.Match[str]) -> bool:
    """Whether it lies in a string or in inline code, as in a program that handles such marks."""
    before = mark.string[max(0, mark.start() - _QUOTATION_REACH) : mark.start()].rpartition("\n")[2]
    after = mark.string[mark.end() : mark.end() + _QUOTATION_REACH]
    return any(not quotation["closed"] and quotation[1] in after for quotation in _QUOTATION.finditer(before))
