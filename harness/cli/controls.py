"""Plans a method's control, once the method's own run shows how many tokens it takes."""

import json
from collections.abc import Sequence

from ..contracts.config import Options
from ..errors import UsageError
from ..records.account import Account
from ..runner.instantiate import build
from ..runner.job import Job
from ..runner.plan import plan
from ..runner.replacements import prompts_of
from ..runner.resume import latest_folder
from .config import compose_jobs
from .presets import Presets
from .tables import Shown, say


def control_config(job: Job, arguments: Sequence[str]) -> Options:
    """The job with its control for a method."""
    if not job.traits.control:
        raise UsageError(f"{job.labels['method']} has no control; egcfg and coc do, so leave out control.")
    options = getattr(job.method, "control_options", {})
    typed = [f"method.{name}={json.dumps(value)}" for name, value in options.items()]
    (own,) = compose_jobs("config", [f"method={job.traits.control}", *typed, *Presets(arguments).flags])
    # It shows the user's exemplars too, and asks in the user's words where it shares the method's prompts.
    shared = set(job.replacements.identity)
    if shared and prompts_of(build(own["method"], "method")) != prompts_of(job.method):
        shared.discard("prompts")
    changes = {name: job.config["changes"]["method"][name] for name in sorted(shared)}
    config = {
        **job.config,
        "method": own["method"] | {name: job.config["method"][name] for name in changes},
        "names": job.config["names"] | {"method": own["names"]["method"]},
        "changes": job.config["changes"] | {"method": own["changes"]["method"] | changes},
    }
    if shared:
        plan(config)  # so that a part which only the control shows is missed before any run
    return config


def plan_control(job: Job, config: Options) -> Job | None:
    """None while the job is unfinished, or if its tokens are unknown."""
    if job.settings.budget.tokens:
        return plan(config)
    path = latest_folder(job)
    if not path or not (shown := Shown.of(path, Account.read(path), job.selection)).result.complete:
        return None
    if not (allowance := shown.measured.allowance):
        say(f"No control for {shown.heading}: the model reports no token counts.")
        return None
    # Two digits, so that a few more problems seldom start another run.
    return plan(config | {"budget": {"tokens": int(float(f"{allowance:.2g}")), "spare_first": True}})
