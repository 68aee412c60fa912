import json

import pytest

from harness import UsageError
from harness.inputs.outputs import RecordedOutput, read_outputs


def read(tmp_path, *rows):
    path = tmp_path / "outputs.jsonl"
    path.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    return read_outputs(path)


def test_rows_of_one_id_are_its_samples_however_the_id_is_written(tmp_path):
    outputs = read(
        tmp_path,
        {"id": 0, "output": "a", "finish_reason": "stop"},
        "",
        {"id": "0", "output": 7},
        {"id": 0.0, "output": "c"},
    )
    assert outputs == {
        "0": [RecordedOutput("a", "stop", 1), RecordedOutput("7", None, 3), RecordedOutput("c", None, 4)]
    }


def test_the_layouts_of_human_eval_and_evalplus_are_read(tmp_path):
    outputs = read(
        tmp_path,
        {"task_id": "HumanEval/2", "completion": "    return 1\n"},
        {"task_id": "Mbpp/11", "solution": "def f(): ..."},
    )
    assert {key: value[0].text for key, value in outputs.items()} == {
        "HumanEval/2": "    return 1\n",
        "11": "def f(): ...",
    }


def test_a_null_output_is_an_empty_reply(tmp_path):
    assert read(tmp_path, {"id": 1, "output": None})["1"][0].text == ""


@pytest.mark.parametrize(
    ("reason", "truncated"), [("length", True), ("MAX_TOKENS", True), ("stop", False), (None, False)]
)
def test_every_servers_word_for_cut_off_is_understood(tmp_path, reason, truncated):
    assert read(tmp_path, {"id": 1, "output": "a", "finish_reason": reason})["1"][0].truncated == truncated


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"output": "a"}, 'no "id"'),
        ({"id": 2, "reply": "a"}, 'no "output"'),
        ({"id": 2, "output": {"content": "a"}}, "holds an object"),
        ('{"id": 2, "output": "a', "broken JSON"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, message):
    with pytest.raises(UsageError, match=f"outputs.jsonl, line 2: .*{message}"):
        read(tmp_path, {"id": 1, "output": "a"}, row)
