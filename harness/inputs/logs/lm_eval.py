"""lm-evaluation-harness's `samples_<task>_<time>.jsonl`, which has a line for each document and filter."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...grouping import grouped
from ..outputs import TheirVerdict
from ..rows import Row
from .logged import Logged, asked_in, verdict_in

KEYS = ("doc_id", "resps")
_TELLING = 12  # characters; a shorter field of a document, such as its answer, may stand anywhere in the prompt


def task_of(path: Path) -> str:
    return re.sub(r"^samples_|_\d{4}-\d\d-\d\dT.*", "", path.stem)


def read_samples(rows: Sequence[Row]) -> Iterator[Logged]:
    for number, filtered in grouped(rows, lambda row: (row.text("doc_id"), row.text("doc_hash"))).items():
        first = filtered[0]
        (replies, *other_requests), arguments = first.cell("resps"), first.cell("arguments")
        if other_requests or not all(isinstance(reply, str) for reply in replies):
            raise first.error("this task scored log-likelihoods and holds no reply; run one that generates text")
        if any(row.cell("resps") != first.cell("resps") for row in filtered):
            raise filtered[-1].error(f"document {number[0]} has other replies on {first.place}; give each run a file")
        prompt = arguments["gen_args_0"]["arg_0"] if isinstance(arguments, dict) else arguments[0][0]
        fields = [text for text in first.cell("doc").values() if isinstance(text, str)]
        texts = [*fields, *_asked(prompt, fields)]
        # The verdict on several replies is that on their vote or on the first.
        verdicts = dict(pair for row in filtered for pair in _verdicts(row)) if len(replies) == 1 else {}
        for reply in replies:
            yield Logged(first, f"{task_of(first.path)}/{number[0]}", texts, reply, verdicts=verdicts)


def _asked(prompt: Any, fields: Sequence[str]) -> list[str]:
    """Without its examples, which may be problems of the benchmark too. A conversation is logged as JSON in a text."""
    text = prompt if isinstance(prompt, str) else prompt[0]
    if text.startswith('[{"role"'):
        text = "".join(asked_in(json.loads(text)))
    starts = [start for field in fields if len(field) >= _TELLING and (start := text.rfind(field)) >= 0]
    return [text[min(starts, default=0) :]]


def _verdicts(row: Row) -> Iterator[tuple[str, TheirVerdict]]:
    answer = row.cell("filtered_resps")
    while isinstance(answer, list) and answer:
        answer = answer[0]
    names = row.cell("metrics") or ("exact_match", "pass@1", "pass_at_1", "acc")
    for metric in names:
        if (correct := verdict_in(row.cell(metric))) is not None:
            rule = metric if row.text("filter") in ("", "none") else f"{metric}, {row.text('filter')}"
            yield rule, TheirVerdict(correct, str(answer))
