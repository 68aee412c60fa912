"""Every causal language model that Transformers has, made tiny, saved as bfloat16 and loaded as a user's would be."""

import pytest
import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from harness.models.local import LocalModel
from harness.models.local.loader import load
from tests.models import tiny
from tests.models.local import reference
from tests.models.local.test_architectures import SHARED
from tests.models.tiny import TEMPLATE, ask, run

SMALL = {
    **dict.fromkeys(("head_dim", "v_head_dim", "qk_nope_head_dim", "qk_rope_head_dim", "rotary_dim"), 16),
    **dict.fromkeys(("linear_key_head_dim", "linear_value_head_dim", "kv_lora_rank", "q_lora_rank"), 16),
    **dict.fromkeys(("mamba_d_state", "ssm_state_size", "state_size", "mamba_chunk_size", "chunk_size"), 16),
    **dict.fromkeys(("moe_intermediate_size", "shared_expert_intermediate_size", "ffn_dim", "ffn_hidden_size"), 32),
    **dict.fromkeys(("num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts"), 4),
    **dict.fromkeys(("num_experts_per_tok", "moe_k", "moe_topk"), 2),
    **dict.fromkeys(("n_group", "topk_group", "first_k_dense_replace"), 1),
    **{"mamba_n_heads": 8, "mamba_d_head": 16, "mamba_d_ssm": 128, "global_head_dim": 32},
    **{"sliding_window": 24, "attention_chunk_size": 24, "vocab_size_per_layer_input": tiny.VOCABULARY},
}


OWN = {
    "mamba2": {"num_heads": 8, "n_groups": 1},
    "granitemoehybrid": {"layer_types": ["mamba", "attention"] * 3},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"] * 3},
    "gemma3n_text": {"num_kv_shared_layers": 0, "activation_sparsity_pattern": [0.9, 0.0] * 3},
}
TOWER = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "depth": 1}


def small(usual):
    settings = {name: value for name, value in SMALL.items() if vars(usual).get(name) is not None}
    settings |= {"num_hidden_layers": 6, "initializer_range": 0.1, "is_decoder": True}
    settings |= {"num_key_value_heads": 4} if "kv_lora_rank" in settings else {}
    if text := vars(usual).get("text_config"):
        towers = {"vision_config": TOWER | {"out_hidden_size": 64}} if vars(usual).get("vision_config") else {}
        return {"text_config": tiny.SIZES | small(text), **towers}
    return settings | OWN.get(usual.model_type, {})


def tiny_checkpoint(kind, folder):
    try:
        settings = small(transformers.AutoConfig.for_model(kind))
        with torch.device("meta"):
            assert tiny.model(kind, **settings).num_parameters() < 2e7
        tiny.model(kind, **settings).bfloat16().save_pretrained(folder)
        tiny.tokenizer().save_pretrained(folder)
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="float32", attn_implementation="eager")
        prompt = TEMPLATE.prompt(ask(SHARED)).ids
        written = model.generate(torch.tensor([prompt]), max_new_tokens=4, do_sample=False)[0, len(prompt) :]
        assert written.tolist() == reference.decode(model, 4, prompt, end_ids=TEMPLATE.end_ids)
    except Exception as error:
        pytest.skip(f"no tiny model that generates: {type(error).__name__} {str(error)[:100]}")
    return model


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", sorted(MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.keys() - {"cpmant"})
)  # it cannot use its cache
def test_float32_replies_equal_the_plain_loop_s(kind, tmp_path, record_property):
    model = tiny_checkpoint(kind, tmp_path)
    service, facts = load(LocalModel(str(tmp_path), device="cpu", dtype="float32", cache_gib=0.02))
    record_property("engine", facts["engine"].partition(",")[0])
    for job in run(service.engine, [ask(SHARED + "one"), ask("x", 3), ask(SHARED + "two and more")]):
        expected = reference.decode(model, job.most_tokens, job.prompts[0], end_ids=TEMPLATE.end_ids)
        reference.assert_same_but_for_a_tie(model, job.ids, expected, job.prompts[0])
