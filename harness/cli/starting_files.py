"""`copy`: a method's prompts and exemplars, as files for `method.prompts` and `method.exemplars`."""

import shlex
from pathlib import Path

from ..contracts.config import Options
from ..contracts.method import Method
from ..contracts.problems import FileExemplar
from ..errors import UsageError, require_known
from ..inputs.own_exemplars import starting_exemplars
from ..inputs.own_prompts import starting_prompts
from ..paths import make_folder, replace_file
from ..runner.instantiate import build
from ..runner.order import tasks_asked
from ..runner.plan import load_benchmark
from ..runner.replacements import exemplars_of, prompts_of
from .config import compose_jobs
from .options import BENCH, METHOD, allow_only, refuse
from .transcript import write
from .usage import DONE


def copy(arguments: list[str]) -> int:
    allow_only(arguments, "copy", *METHOD, *BENCH)
    refuse(arguments, ["method.prompts", "method.exemplars"], "on copy, which writes the method's own")
    if not (configs := compose_jobs("copy", arguments)):
        return DONE
    if len(configs) > 1:
        raise UsageError("copy takes one method and one benchmark; run it for each, with a folder of its own.")
    config = configs[0]
    method, folder = build(config["method"], "method"), Path(str(config["to"])).expanduser()
    prompts, exemplars = prompts_of(method), _exemplars(method, config["bench"])
    texts = {"prompts": starting_prompts(prompts)} if prompts else {}
    texts |= {"exemplars": starting_exemplars(exemplars)} if exemplars else {}
    paths = {option: folder / f"{option}.yaml" for option in texts}
    for option, path in paths.items():
        if path.exists() and (not path.is_file() or path.read_bytes() != texts[option].encode()):
            raise UsageError(f"{path} exists and may hold your work; move it, or give to= another folder.")
    for option, path in paths.items():
        replace_file(make_folder(folder, "give to= a folder you can write to") / path.name, [texts[option]])
        write(f"Wrote {path}. To use it, add {shlex.quote(f'method.{option}={path}')}")
    names = config["names"]
    if not prompts:
        write(f"{names['method']} has no file of prompts.")
    if not exemplars:
        write(f"With these options, {names['method']} shows no exemplars on {names['bench']}.")
    return DONE


def _exemplars(method: Method, bench: Options) -> dict[str, list[FileExemplar]]:
    benchmark, catalog = load_benchmark(bench)
    tasks = tasks_asked(bench.get("tasks"), catalog)
    require_known("task", tasks, catalog.tasks)
    firsts = (benchmark.problem(catalog.tasks[task][0]) for task in tasks if catalog.kind in method.kinds)
    return {problem.task: shown for problem in firsts if (shown := list(exemplars_of(method, problem)))}
