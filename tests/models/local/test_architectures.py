import copy

import pytest
import torch

from harness import Guidance
from harness.models.local import LocalModel
from harness.models.local.loader import assemble
from tests.models import tiny
from tests.models.local import reference
from tests.models.local.devices import DEVICES
from tests.models.tiny import TEMPLATE, ask, run

EXPERTS = {"num_experts": 4, "num_local_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
WINDOWS = {"head_dim": 16, "sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"]}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8, "rope_theta": 1e4}
LATENT = {"num_key_value_heads": 4, "qk_nope_head_dim": 16, "qk_rope_head_dim": 16, "v_head_dim": 16}
LINEAR = {"linear_key_head_dim": 16, "linear_value_head_dim": 16, "linear_num_key_heads": 2, "head_dim": 16}
SLOTS, OWN_CACHE, ALONE = "batched, ", "batched on the model's own cache", "one request at a time"
ARCHITECTURES = [
    ("llama", {}, SLOTS),
    ("llama", {"head_dim": 8}, SLOTS),  # too narrow for the CPU's kernel
    ("llama", {"head_dim": 32, "tie_word_embeddings": True, "attention_bias": True, "mlp_bias": True}, SLOTS),
    ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}}, SLOTS),
    ("qwen3", {"head_dim": 32}, SLOTS),
    ("qwen3_moe", EXPERTS, SLOTS),
    ("gpt2", {}, SLOTS),
    ("gpt_neox", {}, SLOTS),
    ("mistral", {"sliding_window": 16}, SLOTS),
    ("gemma2", WINDOWS | {"attn_logit_softcapping": 0.5}, SLOTS),
    ("gemma3_text", WINDOWS | {"tie_word_embeddings": True}, SLOTS),
    ("gpt_oss", WINDOWS | EXPERTS, SLOTS),
    ("phi3", {"original_max_position_embeddings": 91, "rope_parameters": LONG_ROPE}, SLOTS),  # in mid-reply
    ("phi3", {"original_max_position_embeddings": 40, "rope_parameters": LONG_ROPE}, SLOTS),
    ("deepseek_v3", LATENT | {"kv_lora_rank": 16, "q_lora_rank": 16}, SLOTS),
    ("lfm2", {"layer_types": ["conv", "full_attention"]}, OWN_CACHE),
    ("qwen3_5_text", LINEAR | {"layer_types": ["linear_attention", "full_attention"]}, OWN_CACHE),
    ("mamba", {}, OWN_CACHE),
    ("bloom", {}, OWN_CACHE),
    ("openai-gpt", {}, ALONE),
]
SHARED = "a prefix that is long enough to be shared by a family of rows: "


def assembled(model, **options):
    return assemble(copy.deepcopy(model), model.dtype, 1024, LocalModel("tiny", **{"cache_gib": 0.01} | options))


def engine_for(model, **options):
    return assembled(model, **options)[0]


def assert_decodes_as_the_plain_loop(model, engine):
    """The second round finds the first's tokens in the cache."""
    guided = ask(SHARED, guidance=Guidance(ask("other").messages, 3))
    for requests in ([ask(SHARED + "one"), ask("x", 3), ask(SHARED + "two", 12), guided], [ask(SHARED + "one more")]):
        for job in run(engine, requests):
            prompts = (*job.prompts, 3) if len(job.prompts) == 2 else job.prompts
            expected = reference.decode(model, job.most_tokens, *prompts, end_ids=TEMPLATE.end_ids)
            reference.assert_same_but_for_a_tie(model, job.ids, expected, *prompts)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("kind", "settings", "path"), ARCHITECTURES)
def test_every_architecture_decodes_as_the_plain_loop_does(kind, settings, path, device):
    model = tiny.model(kind, **settings).to(device)
    engine, description = assembled(model, concurrency=3)
    assert description.startswith(path)
    assert_decodes_as_the_plain_loop(model, engine)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("kind", "settings", "path"), ARCHITECTURES)
def test_in_bfloat16_every_token_is_nearly_the_best(kind, settings, path, device):
    model = tiny.model(kind, **settings, initializer_range=0.1, dtype=torch.bfloat16).to(device)
    engine, description = assembled(model)
    assert description.startswith(path)
    for job in run(engine, [ask(SHARED + "one"), ask("x", 3), ask(SHARED * 3, 12)]):
        for place, token in enumerate(job.ids):
            scores, _ = reference.scores(model, job.prompts[0] + job.ids[:place])
            assert scores.max() - scores[token] < 0.3


@pytest.mark.parametrize(("kind", "settings"), [(kind, settings) for kind, settings, _ in ARCHITECTURES[8:13]])
def test_greedy_replies_equal_those_of_generate(kind, settings):
    model = tiny.model(kind, **settings)
    for job in run(engine_for(model), [ask(SHARED + "one", 12), ask(SHARED + "two", 12)]):
        (prompt,) = job.prompts
        expected = model.generate(torch.tensor([prompt]), max_new_tokens=12, do_sample=False)[0, len(prompt) :]
        reference.assert_same_but_for_a_tie(model, job.ids, expected.tolist(), prompt)


def test_a_hybrid_that_outgrows_its_memory_pauses_the_newest_and_changes_no_reply():
    model = tiny.model("lfm2", layer_types=["conv", "full_attention"], eos_token_id=None)
    requests = [ask(text, 400, logit_bias=(("", -100),)) for text in "abc"]
    roomy, cramped = (run(engine_for(model, cache_gib=gib), requests) for gib in (0.01, 460_000 / 2**30))
    assert [job.ids for job in cramped] == [job.ids for job in roomy]
    assert cramped[2].started < cramped[0].started + cramped[0].result().seconds / 2


def test_a_prompt_of_many_chunks_decodes_as_the_plain_loop_does():
    model = tiny.model()
    (job,) = run(engine_for(model), [ask(" ".join(map(str, range(250))))])
    assert job.ids == reference.decode(model, 8, job.prompts[0])


def test_a_seed_gives_the_same_sample_whatever_the_batch_or_speculation():
    model = tiny.model()
    requests = [ask("x", 30, temperature=0.8, top_p=0.9, seed=seed) for seed in range(6)]
    together = [job.ids for job in run(engine_for(model), requests)]
    alone = engine_for(model, speculate=False)
    assert together == [run(alone, [request])[0].ids for request in requests]
    assert len(set(map(tuple, together))) == len(requests)


def test_logit_bias_acts_on_its_own_request_only():
    requests = [ask("x", 4, logit_bias=bias) for bias in [(("#", 100),), (("#", 50), ("!", 100)), ()]]
    texts = [job.result().text for job in run(engine_for(tiny.model()), requests)]
    assert texts[:2] == ["####", "!!!!"]
    assert "#" not in texts[2]


def test_gamma_0_and_1_read_one_prompt_and_other_strengths_report_changes():
    model, other = tiny.model(), ask("a different prompt")
    requests = [ask("x", guidance=Guidance(other.messages, gamma)) for gamma in (0, 1, 3)]
    plain, guided, zero, one, three = run(engine_for(model), [ask("x"), other, *requests])
    for job, same in ((zero, plain), (one, guided)):
        assert (job.ids, job.result().usage.prompt) == (same.ids, same.result().usage.prompt)
    favourites = [reference.scores(model, three.prompts[0] + three.ids[:count])[1] for count in range(8)]
    changed = sum(favourite != token for favourite, token in zip(favourites, three.ids, strict=True))
    assert len(three.result().changes) == changed > 0
