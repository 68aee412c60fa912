"""What is known of the weights behind a model's name. Samples from different ones never share a run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from .schema import Process, Run

# Of a checkpoint, in a server's list of models or in its replies; and the version of our own way of prompting a
# checkpoint. A method's own model has "child" before each.
_TELLING = {"dtype", "revision", "root", "size", "created", "snapshot", "prompting"}

Facts = Mapping[str, str]


def weight_facts(facts: Facts) -> dict[str, str]:
    return {name: value for name, value in facts.items() if name.split()[-1] in _TELLING and value != "unknown"}


def weights_of(run: Run) -> dict[str, str]:
    return {name: values[-1] for name, values in _seen(run.sittings.values()).items()}


def changed_weights(run: Run, facts: Facts) -> list[str]:
    """Each fact that contradicts the run, in words. One that either side lacks contradicts nothing."""
    seen = _seen(run.sittings.values())
    return [
        f"{name} {value} in place of {seen[name][-1]}"
        for name, value in weight_facts(facts).items()
        if value not in seen.get(name, [value])
    ]


def mixed_weights(processes: list[Process]) -> Iterator[str]:
    """Notes on samples that may come from different weights."""
    for name, values in _seen(processes).items():
        if len(values) > 1:
            yield f"samples differ in the model's {name} ({', '.join(values)})"
    # A hosted model answers from several systems at once, so only sets with nothing in common suggest a change.
    systems = [set(process.model["fingerprints"].split()) for process in processes if "fingerprints" in process.model]
    if any(later.isdisjoint(systems[0]) for later in systems):
        yield "the server's system fingerprint changed between commands; if its weights did, use rerun=true"


def _seen(processes: Iterable[Process]) -> dict[str, list[str]]:
    seen: dict[str, dict[str, None]] = defaultdict(dict)
    for process in processes:
        unless_stated = {"prompting": "1"} if "dtype" in process.model else {}
        for name, value in (unless_stated | weight_facts(process.model)).items():
            seen[name][value] = None
    return {name: list(values) for name, values in seen.items()}
