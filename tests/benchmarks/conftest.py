import json

import datasets
import huggingface_hub
import pandas as pd
import pytest

from harness.benchmarks import sources


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """`datasets` takes a folder named like a dataset's id for the dataset."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "cache_dir", lambda: tmp_path / "downloads")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def publish(dataset, configs):
        (folder := tmp_path / dataset).mkdir(parents=True)
        card = []
        for config, splits in configs.items():
            for split, rows in splits.items():
                pd.DataFrame(rows).to_parquet(folder / f"{config}-{split}.parquet")
            files = [{"split": split, "path": f"{config}-{split}.parquet"} for split in splits]
            card.append({"config_name": config, "data_files": files})
        (folder / "README.md").write_text(f"---\nconfigs: {json.dumps(card)}\n---\n")
        return folder

    return publish
