"""Made-up run folders for the tests of reports, exports and the gate."""

import random

from harness import Solution, Traits, digest
from harness.benchmarks.fresh import Fresh
from harness.methods import coc, egcfg, prompting, sampling
from harness.models.recorded import RecordedModel
from harness.models.replay import ReplayModel
from harness.records.schema import AttemptRow, Call, Grading, Latency, Process, Run, Sample, Selection, UsageRow
from harness.records.writer import dump

DECLARING = {
    "direct": prompting.Direct,
    "cot": prompting.ChainOfThought,
    "coc": coc.ChainOfCode,
    "egcfg": egcfg.EgCfg,
    "self_consistency": sampling.SelfConsistency,
    "best_of_n": sampling.BestOfN,
    "fresh": Fresh,
    "recorded": RecordedModel,
    "replay": ReplayModel,
}
GRADING = Grading("1", digest("data"), digest("environment"))
HOSTILE = '=1+1 </script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">'
HOSTILE += " a_b 5% | $x^$ \\end{table} é 漢"


def sample(task, position, correct, **fields):
    status = "infrastructure" if correct is None else "correct" if correct else "wrong"
    usual = {
        "id": f"{task}/{position}",
        "status": status,
        "question": f"What is item {position} of {task}?",
        "reference": "7",
        "reply": "I count them. So the answer is 7.",
        "answer": "7" if correct else "8",
        "attempts": (AttemptRow(Solution("So the answer is 7."), None, True, 120),),
        "chosen": 0,
        "usage": (UsageRow("generate", calls=1, prompt=100, cached=60, generated=20, seconds=0.8),),
        "charged_tokens": 120,
        "latency": Latency(1.0, 0.8, 0.1, 0.1),
        "grading": GRADING,
        "sitting": "first",
    }
    return Sample(task=task, position=position, correct=correct, **usual | fields)


def calls_of(each, text):
    """A guided call and an execution, with `text` wherever words go."""
    messages = [{"role": role, "content": text} for role in ("system", "user")]
    asked = {"messages": messages, "prefill": text, "stop": [text], "guidance": {"messages": messages, "gamma": 3}}
    said = {"text": text, "reasoning": text, "sent": {text: text}}
    about = {"id": each.id, "sample": 0, "try_id": each.try_id, "place": "/0", "purpose": text}
    about |= {"seconds": 1, "queued_seconds": 0}
    yield Call(type="model", **about, request=asked, result=said)
    yield Call(type="execution", **about, request={"arguments": [text]}, result={"status": text, "value": {text: 1}})


def verdicts(task, results, **fields):
    """From a string such as "110?": right, right, wrong, infrastructure error."""
    return [sample(task, place, None if mark == "?" else mark == "1", **fields) for place, mark in enumerate(results)]


def drawn(tasks, chance, seed=0, **fields):
    rng = random.Random(seed)
    return [sample(task, place, rng.random() < chance, **fields) for task, n in tasks.items() for place in range(n)]


def write_run(
    root,
    samples,
    method="cot",
    bench="sums",
    model="small",
    *,
    seed=0,
    back_end="local",
    config=None,
    calls=(),
    **fields,
):
    """`method` and `bench` are labels, such as "coc variant=python"."""
    samples = list(samples)
    tasks = {}
    for each in samples:
        tasks[each.task] = max(tasks.get(each.task, 0), each.position + 1)
    tasks = fields.pop("tasks", tasks)
    config = {"protocol": "visible", "budget": {"tokens": None}} | (config or {})
    identity = {
        "bench": bench,
        "method": {"options": {"_target_": method}, "version": fields.pop("version", 1), "files": ""},
        "model": {"back end": back_end, "name": model} | fields.pop("model_options", {}),
        "seed": seed,
        "budget": config["budget"],
        "protocol": config["protocol"],
    }
    usual = {
        "labels": {"bench": bench, "method": method, "model": model},
        "selections": (Selection(tuple(tasks)),),
        "sittings": {"first": sitting(solved=len(samples))},
        "complete": True,
        "grading": GRADING,
        "traits": Traits.of(DECLARING.get(method.split()[0]), DECLARING.get(bench.split()[0]), DECLARING.get(back_end)),
    }
    run = Run(
        bench=bench.split()[0],
        method=method.split()[0],
        model="small",
        config=config,
        identity=identity,
        versions={"python": "3.11"},
        commit=None,
        tasks=tasks,
        **usual | fields,
    )
    folder = root / "bench" / "method" / f"small-{digest(identity)[:8]}"
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(dump(run, indent=1))
    with (folder / "samples.jsonl").open("w") as file:
        file.writelines(map(dump, samples))
    (folder / "calls.jsonl").write_text("".join(map(dump, calls)))
    return folder


def sitting(hardware="2 CPU cores", concurrency=16, solved=10):
    return Process(
        started="2026-01-01", hardware=hardware, concurrency=concurrency, sandbox="namespace", seconds=60, solved=solved
    )
