import gzip
import json
import subprocess
import sys

import pandas as pd
import pytest


@pytest.mark.slow
def test_chain_of_thought_against_direct_prompting_on_the_released_bbh_outputs(recorded_dir, tmp_path):
    def harness(*arguments):
        subprocess.run([sys.executable, "-m", "harness", *arguments, f"results_dir={tmp_path}"], check=True)

    for method in ("cot", "direct"):
        rows = [
            json.dumps({"id": f"{path.name.partition('_few_shot')[0]}/{index}", "output": output["prediction"]})
            for path in (recorded_dir / "bbh_codex" / method).glob("*.json.gz")
            for index, output in enumerate(json.loads(gzip.decompress(path.read_bytes()))["outputs"])
        ]
        (tmp_path / "outputs.jsonl").write_text("\n".join(rows))
        harness("score", "bench=bbh", f"method={method}", f"outputs={tmp_path / 'outputs.jsonl'}", "name=codex")
    harness("report")
    compared = pd.read_csv(tmp_path / "report" / "tables" / "paired-comparisons.csv").squeeze()
    interval = compared[["Difference low", "Difference", "Difference high"]].tolist()
    assert interval == pytest.approx([16.1, 17.9, 19.5], abs=0.15)
    assert "20 of 27 tasks" in compared["Notes"]
