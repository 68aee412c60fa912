"""Random commands against a server whose weights change, held to a simple model of what they should show."""

import csv
import random
import re
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

import pytest

from harness import derive_seed, digest
from harness.contracts.model import Origin
from harness.records.reader import find_runs, read_run, read_samples
from harness.runner.order import SeededOrder
from tests.cli.driving import headline, table, write_rows
from tests.models.mock_server import DROPPED, prompt_of

TASKS = {task: [f"{task}{n}" for n in range(size)] for task, size in (("a", 7), ("b", 3), ("c", 4))}
ORDER = [ref.id for ref in SeededOrder(TASKS, 0)]
METHODS = ("cot", "direct")


def is_right(weights, method, problem, seed):
    return int(digest([weights, method, problem, seed]), 16) % 5 < 3


def weighted(scores):
    by_task = {task: [score for problem, score in scores.items() if problem[0] == task] for task in TASKS}
    present = {task: values for task, values in by_task.items() if values}
    return 100 * fmean([fmean(values) for values in present.values()], [len(TASKS[task]) for task in present])


@dataclass
class Expected:
    """One method's run with one set of weights."""

    method: str
    weights: str
    done: set = field(default_factory=set)
    commands: list = field(default_factory=list)  # the tasks, if it named no ids; its samples; its keys

    def verdicts(self, keys):
        found = {}
        for problem, index in sorted(keys):
            seed = derive_seed(0, Origin(problem, index, "/0"))
            found.setdefault(problem, []).append(is_right(self.weights, self.method, problem, seed))
        return found

    def accuracy(self, keys):
        verdicts = self.verdicts(keys)
        return weighted({problem: fmean(each) for problem, each in verdicts.items()}), len(verdicts)

    def pass_at(self, k, keys):
        deep = {problem: each for problem, each in self.verdicts(keys).items() if len(each) >= k}
        return weighted({problem: fmean(map(any, combinations(each, k))) for problem, each in deep.items()}), len(deep)

    def fair(self, tasks):
        """A sample counts if all up to its number are finished, for its problem and every one before it."""
        order = [problem for problem in ORDER if problem[0] in tasks]
        return {
            (problem, index)
            for problem, index in self.done
            if problem in order
            and all((each, i) in self.done for each in order[: order.index(problem) + 1] for i in range(index + 1))
        }

    def results(self):
        def reached(tasks, samples=1):
            return frozenset(problem[0] for problem, index in self.fair(tasks) if index == samples - 1)

        sets = {reached(tasks, depth) for tasks, samples, _ in self.commands if tasks for depth in (1, samples)}
        sets |= {reached(TASKS)} & {frozenset(TASKS)}
        return {tasks: self.fair(tasks) for tasks in sets if tasks}

    def finished(self):
        return [keys for _, _, keys in self.commands if keys <= self.done]


class World:
    def __init__(self, harness, tmp_path, seed):
        self.harness, self.tmp_path, self.random = harness, tmp_path, random.Random(seed)
        rows = [
            {"id": id_, "task": id_[0], "question": f"Problem {id_}?", "answer": 1}
            for ids in TASKS.values()
            for id_ in ids
        ]
        self.common = ("bench=file", f"bench.path={write_rows(tmp_path / 'q.jsonl', rows)}", "method.temperature=1")
        self.weights = {"x": "x0", "y": "y0"}  # by what the server calls them
        self.runs = {}
        self.last_request = None
        self.serve("x")
        harness.server.script = self.reply

    def serve(self, root):
        self.root, self.harness.server.listed = root, {"root": root}

    def reply(self, body):
        if len(self.harness.server.requests) == self.last_request:
            self.process.kill()
            return DROPPED
        prompt = prompt_of(body)
        method, problem = "cot" if "step" in prompt else "direct", re.findall(r"Problem (\w+)\?", prompt)[-1]
        return f"So the answer is {int(is_right(self.weights[self.root], method, problem, body['seed']))}."

    def expected(self, method):
        return self.runs.setdefault((method, self.root), Expected(method, self.weights[self.root]))

    def folder(self, method, root):
        runs = {folder: read_run(folder) for folder in find_runs(self.harness.results)}
        roots = {folder: {each.model["root"][0] for each in run.sittings.values()} for folder, run in runs.items()}
        (folder,) = (folder for folder, run in runs.items() if (run.method, roots[folder]) == (method, {root}))
        return folder

    def selection(self):
        samples = self.random.choice([1, 1, 1, 2, 3])
        if self.random.random() < 0.25:
            tasks, problems = None, self.random.sample(ORDER, self.random.randint(1, 3))
            options = [f"ids=[{','.join(problems)}]"]
        else:
            tasks, limit = self.random.choice(["abc", "abc", "a", "b", "ac"]), self.random.choice([None, 2, 4, 5, 9])
            problems = [problem for problem in ORDER if problem[0] in tasks][:limit]
            options = [f"bench.tasks=[{','.join(tasks)}]"] * (tasks != "abc") + [f"limit={limit}"] * bool(limit)
        keys = {(problem, index) for problem in problems for index in range(samples)}
        return (*self.common, *options, f"samples={samples}"), (tasks, samples, keys)

    def run(self):
        method, (options, command) = self.random.choice(METHODS), self.selection()
        printed = self.harness(f"method={method}", *options, self.random.choice(["cache=true", "cache=false"]))
        run = self.expected(method)
        run.commands.append(command)
        run.done |= command[2]
        assert headline(printed) == pytest.approx(run.accuracy(command[2]), abs=0.051)
        for k, problems, rate in re.findall(r"pass@(\d+) +(\d+) +([\d.]+)%", printed):
            assert (float(rate), int(problems)) == pytest.approx(run.pass_at(int(k), command[2]), abs=0.051)
        assert 100 * read_run(self.folder(method, self.root)).headline == pytest.approx(run.accuracy(command[2])[0])

    def kill(self):
        method, (options, command) = self.random.choice(METHODS), self.selection()
        run = self.expected(method)
        self.last_request = len(self.harness.server.requests) + self.random.randint(1, 1 + len(command[2] - run.done))
        with self.harness.start(f"method={method}", *options, "concurrency=2", "cache=false") as self.process:
            self.process.communicate()
        self.last_request = None
        stored = {sample.key for sample in read_samples(self.folder(method, self.root)) if sample.correct is not None}
        assert run.done <= stored <= run.done | command[2]
        run.commands.append(command)
        run.done = stored

    def announce_other_weights(self):
        self.serve("y" if self.root == "x" else "x")

    def change_weights_in_silence_and_rerun(self):
        self.weights[self.root] += "'"
        options, command = self.selection()
        self.harness("-m", f"method={','.join(METHODS)}", *options, "rerun=true")
        self.runs = {(m, self.root): Expected(m, self.weights[self.root], set(command[2]), [command]) for m in METHODS}

    def score(self):
        (method, root), run = self.random.choice(sorted(self.runs.items()))
        keys = run.commands[-1][2]
        printed = self.harness("score", f"outputs={self.folder(method, root)}", status=0 if keys <= run.done else 3)
        if keys <= run.done:
            assert headline(printed) == pytest.approx(run.accuracy(keys), abs=0.051)

    def check(self):
        (method, root), run = self.random.choice(sorted(self.runs.items()))
        baseline = f"baseline={self.folder(method, root)}"
        if not run.finished():
            self.harness("check", baseline, "replay=true", status=2)
            return
        keys = set().union(*run.finished(), *run.results().values())
        assert f"0 of {len(keys)} verdict" in self.harness("check", baseline, "replay=true")
        printed = self.harness(
            "check", baseline, f"model.url={self.harness.server.url}", "tolerance=0.999", "alpha=1e-9"
        )
        now = Expected(method, self.weights[self.root]).accuracy(keys)[0]
        shown = tuple(map(float, re.search(r"([\d.]+)% before and ([\d.]+)% now", printed).groups()))
        assert shown == pytest.approx((run.accuracy(keys)[0], now), abs=0.051)

    def export(self):
        results, kept = self.harness.results, self.tmp_path / f"export-{self.random.random()}"
        self.harness("export", f"to={kept}")
        self.harness.results = kept
        self.verify(lambda name: table(self.harness, name))
        self.harness.results = results

    def report(self):
        def written(name):
            path = self.harness.results / "report" / "tables" / f"{name}.csv"
            return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []

        self.harness("report")
        self.verify(written)

    def verify(self, read):
        results = {
            (m, root, tasks): keys for (m, root), run in self.runs.items() for tasks, keys in run.results().items()
        }

        def identify(row):
            """A row's name says its weights and tasks, unless there is only one choice."""
            root, tasks = re.search(r"root=(\w)", row["Model"]), re.search(r"tasks=(.+)", row["Benchmark"])
            sets = {key[2] for key in results}
            tasks = frozenset(tasks[1].split(",")) if tasks else sets.pop() if len(sets) == 1 else frozenset(TASKS)
            (root,) = root[1] if root else {root for (_, root), run in self.runs.items() if run.done}
            key = row["Method"].split()[0], root, tasks
            return key, self.runs[key[:2]]

        rows = read("counts-and-seeds")
        assert len(rows) == len(results) == len({identify(row)[0] for row in rows})
        for row in rows:
            key, run = identify(row)
            assert (float(row["Accuracy"]), int(row["Problems"])) == pytest.approx(run.accuracy(results[key]), abs=1e-3)
        shown = {}
        for row in read("pass-at-k"):
            (key, run), k = identify(row), int(row["k"])
            assert (float(row["pass@k"]), int(row["Problems"])) == pytest.approx(run.pass_at(k, results[key]), abs=1e-3)
            shown.setdefault(key, set()).add(k)
        for (method, root), run in self.runs.items():
            for tasks, samples, keys in run.commands:
                if tasks and keys <= run.done:  # no finished result disappears
                    holders = [key for key in results if key[:2] == (method, root) and keys <= results[key]]
                    assert any(samples in shown.get(key, {1}) for key in holders)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 22))])
def test_every_number_agrees_with_the_model_and_no_finished_result_disappears(harness, tmp_path, seed):
    world = World(harness, tmp_path, seed)
    steps = [world.run] * 9 + [world.kill, world.announce_other_weights, world.score, world.check] * 2
    steps += [world.change_weights_in_silence_and_rerun, world.export]
    world.random.shuffle(steps)
    for step in [world.run, *steps, world.report]:
        step()
        world.verify(lambda name: table(harness, name))
