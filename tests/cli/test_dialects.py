"""In every provider's dialect, a model that thinks and is always right gets full marks with a URL and a name alone."""

import pytest

from harness.cli.main import main
from harness.report import load_runs
from tests.cli.driving import METHODS, write_rows
from tests.methods import always_right
from tests.models.dialects import DIALECTS, speaking

IN_EVERY_RUN = ("openai", "gemini")


@pytest.mark.parametrize(
    "dialect", [name if name in IN_EVERY_RUN else pytest.param(name, marks=pytest.mark.slow) for name in DIALECTS]
)
def test_every_method_gets_full_marks(dialect, tmp_path, capsys):
    files = [
        write_rows(tmp_path / name, rows)
        for name, rows in (("q.jsonl", always_right.QUESTIONS), ("t.jsonl", always_right.TASKS))
    ]
    sweep = ["-m", f"method={','.join(METHODS)}", "bench=file", f"bench.path={files[0]},{files[1]}"]
    with speaking(dialect, always_right.answer) as server:
        model = ["model=server", f"model.url={server.url}", "model.name=mock"]
        assert main([*sweep, *model, f"results_dir={tmp_path / 'runs'}"]) == 0
    samples = load_runs(tmp_path / "runs")
    assert {label.split()[0] for label in samples["method"]} == set(METHODS) - {"egcfg"}
    assert "egcfg needs a model that can" in capsys.readouterr().out
    assert samples.loc[~samples["correct"], ["method", "id", "status"]].values.tolist() == []
    assert (samples["generated_tokens"] > 3000 * samples["calls"]).all()
