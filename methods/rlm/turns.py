"""Find the code in a turn."""

import re
import textwrap

from harness import Reply
from harness.replies import after_reasoning

FENCE = "```"
_BLOCK = re.compile(
    r"^(?P<margin> *+)(?P<fence>```++) ?(?P<label>\w*+)[ \t]*+\n(?P<code>.*?)(?:^(?P=margin)(?P<closed>(?P=fence))|\Z)",
    re.MULTILINE | re.DOTALL,
)


def whole_turn(reply: Reply) -> str:
    """A base model's stop string is the closing fence."""
    return after_reasoning(reply.text) + (f"\n{FENCE}" if reply.finish == "stop" else "")


def block_of(reply: Reply, strict: bool) -> str | None:
    """The code of a turn's one `repl` block. Unless `strict`, words may surround it, and its label may be `python`."""
    text = whole_turn(reply).strip()
    blocks = list(_BLOCK.finditer(text))
    for labels in [("repl",)] if strict else [("repl",), ("python", "py")]:
        if found := [block for block in blocks if block["label"].lower() in labels]:
            block, *others = found
            if block["closed"] and not others and (block[0] == text or not strict):
                return (textwrap.dedent(block["code"]) if block["margin"] else block["code"]).removesuffix("\n")
            break
    return None
