"""`method=tool` against servers that each want something else sent back."""

import json
import re

import pytest

from harness.records.reader import find_runs, read_samples
from tests.cli.driving import write_rows
from tests.models.mock_server import completion, prompt_of, refusal
from tests.models.serving import SMALL_MODEL

ARGUMENTS = json.dumps({"code": "1234 * 4321  # " + "a long remark " * 20})
CALL = {"id": "abc", "type": "function", "function": {"name": "python", "arguments": ARGUMENTS}}
SIGNED = CALL | {"extra_content": {"google": {"thought_signature": "c2ln"}}}
DETAILS = [{"type": "reasoning.encrypted", "data": "c2ln"}]
THOUGHT = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]
IN_TEXT = f'<tool_call>{{"name": "python", "arguments": {ARGUMENTS}}}</tool_call>'
PROVIDERS = {  # what it says, and what it must get back
    "openai": ({"content": None, "tool_calls": [CALL]},) * 2,
    "deepseek": ({"content": None, "reasoning_content": "Hm.", "tool_calls": [CALL]},) * 2,
    "gemini": ({"tool_calls": [SIGNED]}, {"content": None, "tool_calls": [SIGNED]}),
    "openrouter": (
        {"content": "One moment.", "reasoning": "Hm.", "reasoning_details": DETAILS, "tool_calls": [CALL]},
        {"content": "One moment.", "reasoning_details": DETAILS, "tool_calls": [CALL]},
    ),
    "mistral": ({"content": THOUGHT, "tool_calls": [CALL]}, {"content": None, "tool_calls": [CALL]}),
    "parsed arguments": (
        {"tool_calls": [CALL | {"function": {"name": "python", "arguments": json.loads(ARGUMENTS)}}]},
        {"content": None, "tool_calls": [CALL]},
    ),
    "no parser": ({"content": IN_TEXT},) * 2,
}


@pytest.fixture
def options(tmp_path):
    path = write_rows(tmp_path / "q.jsonl", [{"question": "What is 1234 times 4321?", "answer": "5332114"}])
    return "method=tool", "bench=file", f"bench.path={path}"


def saying(message):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": "tool_calls"}
    return {"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 90}}


def calls_once(message):
    def script(body):
        last = body["messages"][-1]
        return (
            f"So the answer is {re.search('[0-9]+', last['content'])[0]}."
            if last["role"] == "tool"
            else saying(message)
        )

    return script


@pytest.mark.parametrize("thinking", ["true", "false"])
@pytest.mark.parametrize(("said", "wanted"), PROVIDERS.values(), ids=PROVIDERS)
def test_each_provider_gets_back_what_it_needs(harness, options, said, wanted, thinking):
    harness.server.script = calls_once(said)
    harness(*options, f"model.thinking={thinking}")
    (sample,), last = harness.samples, harness.server.requests[-1]
    assert (sample.correct, sample.executions, last["tools"][0]["function"]["name"]) == (True, 1, "python")
    _, past, result = last["messages"]
    assert past == {"role": "assistant", **wanted}
    told = "5332114" if "tool_calls" in said else "<tool_response>\n5332114\n</tool_response>"
    assert (result["content"], result["tool_call_id"] == "abc") == (told, "tool_calls" in said)
    assert sample.usage[0].thoughts == ("Hm." in str(said))  # a long call is no hidden thought


def test_the_cache_and_a_replay_serve_it(harness, options, tmp_path):
    harness.server.script = calls_once(PROVIDERS["gemini"][0])
    harness(*options)
    asked, first = len(harness.server.requests), harness.folder
    harness(*options, f"results_dir={tmp_path / 'again'}")
    harness(*options, f"results_dir={tmp_path / 'again'}", "model=replay", f"model.run={first}")
    again = [(each.correct, each.reused_calls) for run in find_runs(tmp_path / "again") for each in read_samples(run)]
    assert (again, len(harness.server.requests)) == ([(True, 2)] * 2, asked)


def test_a_malformed_call_goes_back_as_valid_json_and_the_last_request_forbids_calls(harness, options):
    broken = {"tool_calls": [{"function": {"name": "python", "arguments": '{"code": "1'}}]}
    harness.server.script = lambda body: "So the answer is 1." if body.get("tool_choice") == "none" else saying(broken)
    harness(*options, "method.rounds=2")
    _, past, result, *_ = harness.server.requests[-1]["messages"]
    (call,) = past["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"malformed": '{"code": "1'}
    assert (result["tool_call_id"], "not valid JSON" in result["content"]) == (call["id"], True)
    assert harness.samples[0].tags["rounds_ran_out"]


def test_a_server_that_refuses_tools_while_thinking_is_not_made_to_stop_thinking_unasked(harness, options):
    refused = refusal(400, "Function tools with reasoning_effort are not supported for this model.")
    answer = calls_once(PROVIDERS["openai"][0])
    harness.server.script = lambda body: answer(body) if body.get("reasoning_effort") == "none" else refused
    assert "set model.thinking=false" in harness(*options, status=2)
    assert "100.0%" in harness(*options, "model.thinking=false")


def test_a_self_hosted_server_whose_template_drops_the_tools_is_refused(harness, options):
    harness.server.owner, harness.server.script = "llamacpp", lambda body: completion(body, "So the answer is 1.")
    assert "leaves tools out of the prompt" in harness(*options, status=2)
    assert {prompt_of(body) for body in harness.server.requests} == {"a"}


def test_a_model_with_no_form_for_tools_is_refused_before_it_loads(harness, options):
    assert "needs a model that can call tools" in harness(*options, "model=hf", f"model.name={SMALL_MODEL}", status=2)
    assert "needs a model that can call tools" in harness(*options, "model.api=completions", status=2)
    assert not find_runs(harness.results)
