"""A made-up study that gives every table, figure and trace view something to show."""

import random
from dataclasses import replace

from harness import Solution
from harness.records.schema import AttemptRow, Latency, UsageRow
from tests.report.records import drawn, sample, write_run

TASKS = {"counting": 40, "dates": 40, "tracking_shuffled_objects_seven_objects": 30}
WEIGHTS = {"3-task average": dict.fromkeys(TASKS, 1 / 3)}


def traces(text="fruit"):
    """One of each type, with `text` wherever a model's words go."""
    python = {"line": 1, "source": "items = ['pear']", "by": "python", "delta": {"items": "['pear']"}}
    model = {
        "line": 2,
        "source": "kind = kind_of(items[0])",
        "by": "model",
        "delta": {"kind": text},
        "error": "NameError: name 'kind_of' is not defined",
        "attempts": [{"reply": text, "rejected": "not a dict"}, {"reply": f"{{'kind': {text!r}}}", "rejected": ""}],
        "rests_on_simulation": ["kind"],
    }
    candidate = {"code": f"def f(x):\n    return {text}", "traces": [{"invocation": "f(1)", "trace": f"return {text}"}]}
    line = {
        "text": "    y = '😀' + x\n",
        "signal": text,
        "shortened": True,
        "candidates": [candidate],
        "changes": [{"offset": 11, "chosen": " +", "plain": " -"}],
    }
    child = {"reply": text, "code": "finalize(1)", "output": "inner output", "error": "", "sub_calls": []}
    call = {"function": "sub_rlm", "prompt": text, "reply": text, "rounds": [child]}
    test = {"test": "assert f(1) == 2", "status": "failed", "actual": text, "error": ""}
    use = {"name": text, "code": text, "result": text, "status": "failed"}
    return {
        "coc": {"type": "coc", "program": f"{python['source']}\n{model['source']}", "steps": [python, model]},
        "egcfg": {"type": "egcfg", "settings": {"gamma": 1}, "preamble": "def f(", "lines": [line]},
        "program": {"type": "program", "program": "ans = 7", "stdout": text, "error": ""},
        "rlm": {"type": "rlm", "rounds": [child | {"output": text, "sub_calls": [call]}], "ended": "finalize"},
        "repair": {
            "type": "repair",
            "turns": [{"step": "fix", "prompt": text, "reply": text}],
            "program": "x",
            "tests": [test],
        },
        "tool": {"type": "tool", "turns": [{"thought": text, "reply": text, "calls": [use]}]},
        "vote": {"type": "vote", "votes": {text: 3, "__proto__": 2}},
        "mine": {"type": "mine", "said": text, "score": float("nan")},
        "misshapen": {"type": "egcfg", "lines": text},
    }


def costing(tokens):
    usage = UsageRow("generate", calls=1, prompt=tokens - 20, cached=0, generated=20)
    return {"charged_tokens": tokens, "usage": (usage,), "latency": Latency(tokens / 100, tokens / 120, 0.1, 0.1)}


def searched(chance, most, guided):
    rng = random.Random(most)
    for place in range(60):
        passed = next((index for index in range(most) if rng.random() < (chance if index else 0.3)), None)
        attempts = tuple(
            AttemptRow(
                Solution("def f(x): ...", "program"),
                float(index == passed),
                index == passed,
                300 * (index + 1),
                tags={"guided": index > 0} if guided else {},
            )
            for index in range(most if passed is None else passed + 1)
        )
        fields = {"attempts": attempts, "chosen": passed or 0, "tags": attempts[passed or 0].tags}
        trace = traces()["egcfg"] if guided else {}
        yield sample("mbpp", place, passed is not None, trace=trace, **fields, **costing(300 * len(attempts)))


def write_study(root):
    def bbh(method, samples, **fields):
        write_run(root, samples, method, "bbh", averages=WEIGHTS, tasks=TASKS, **fields)

    bbh("direct", drawn(TASKS, 0.3, 1, **costing(80)))
    for seed in (0, 1):
        bbh("cot", drawn(TASKS, 0.5, 2 + seed, **costing(300)), seed=seed)
    for count, chance in ((3, 0.55), (9, 0.62)):
        bbh(f"self_consistency n={count}", drawn(TASKS, chance, count, trace=traces()["vote"], **costing(300 * count)))
    for label, variant, chance in (("coc", "interweave", 0.92), ("coc variant=python", "python", 0.45)):
        samples = drawn(TASKS, chance, 7, trace=traces()["coc"], **costing(int(600 * chance)))
        tagged = [replace(each, tags={"python_only": each.position % 3 > 0}) for each in samples]
        bbh(label, tagged, config={"method": {"variant": variant}})
    for bench, notes in (("mbpp", ("visible = scoring",)), ("mbpp_et", ())):
        write_run(
            root,
            searched(0.1, 12, guided=True),
            "egcfg",
            bench,
            notes=notes,
            tasks={"mbpp": 500},
            config={"names": {"base": "mbpp"}},
        )
    code = {"notes": ("visible = scoring",), "tasks": {"mbpp": 500}}
    write_run(root, searched(0.05, 10, guided=False), "best_of_n", "mbpp", **code)
    write_run(root, searched(0.2, 11, guided=True), "egcfg (oracle)", "mbpp", config={"protocol": "oracle"}, **code)
    for size in (4, 16):
        for method, chance in (("cot", 2.8 / size), ("pot", 0.8)):
            write_run(
                root, drawn({"sums": 50}, chance, size), method, f"fresh size={size}", config={"bench": {"size": size}}
            )
