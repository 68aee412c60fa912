"""lm-evaluation-harness's `samples_<task>_<time>.jsonl`, which has a line for each document and filter."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...grouping import grouped
from ..outputs import TheirVerdict
from ..rows import Row
from .logged import Logged, verdict_in

KEYS = ("doc_id", "resps")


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
        texts = [*(text for text in first.cell("doc").values() if isinstance(text, str)), _unescaped(prompt)]
        # The verdict on several replies is that on their vote or on the first.
        verdicts = dict(pair for row in filtered for pair in _verdicts(row)) if len(replies) == 1 else {}
        for reply in replies:
            yield Logged(first, f"{task_of(first.path)}/{number[0]}", texts, reply, verdicts=verdicts)


def _unescaped(prompt: object) -> str:
    """A conversation is logged as JSON, inside a text."""
    text = prompt if isinstance(prompt, str) else "".join(map(str, prompt)) if isinstance(prompt, list) else ""
    return text.replace("\\n", "\n").replace('\\"', '"') if text.startswith('[{"role"') else text


def _verdicts(row: Row) -> Iterator[tuple[str, TheirVerdict]]:
    answer = row.cell("filtered_resps")
    while isinstance(answer, list) and answer:
        answer = answer[0]
    names = row.cell("metrics") or ("exact_match", "pass@1", "pass_at_1", "acc")
    for metric in names:
        if (correct := verdict_in(row.cell(metric))) is not None:
            rule = metric if row.text("filter") in ("", "none") else f"{metric}, {row.text('filter')}"
            yield rule, TheirVerdict(correct, str(answer))
