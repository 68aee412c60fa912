import copy

import pytest

from harness import Guidance
from harness.models.local import LocalModel
from harness.models.local.engine import Engine
from harness.models.local.loader import assemble
from tests.models import tiny
from tests.models.local import reference
from tests.models.tiny import TEMPLATE, ask, run

EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
ARCHITECTURES = [  # and whether the batched engine serves each
    ("llama", {}, True),
    ("llama", {"head_dim": 8}, True),  # too narrow for the C kernel
    ("qwen2", {}, True),
    ("qwen3_moe", EXPERTS, True),
    ("gpt2", {}, True),
    ("gpt_neox", {}, True),
    ("mistral", {"sliding_window": 4096}, True),
    ("mistral", {"sliding_window": 16}, False),
    ("gemma2", {"head_dim": 16}, False),
    ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
    ("mamba", {}, False),
    ("bloom", {}, False),
]


def engine_for(model, **options):
    return assemble(copy.deepcopy(model), 1024, LocalModel("tiny", cache_gib=0.01, **options))[0]


@pytest.mark.parametrize(("kind", "settings", "batched"), ARCHITECTURES)
def test_every_architecture_decodes_as_the_plain_loop_does(kind, settings, batched):
    model = tiny.model(kind, **settings)
    engine = engine_for(model)
    assert isinstance(engine, Engine) == batched
    shared = "a prefix that is long enough to be shared by a family of rows: "
    requests = [ask(shared + "one"), ask(shared + "two"), ask(shared, guidance=Guidance(ask("other").messages, 3))]
    for job in run(engine, requests):
        prompts = (*job.prompts, 3) if len(job.prompts) == 2 else job.prompts
        expected = reference.decode(model, 8, *prompts, end_ids=TEMPLATE.end_ids)
        reference.assert_same_but_for_a_tie(model, job.ids, expected, *prompts)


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
