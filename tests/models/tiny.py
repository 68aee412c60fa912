"""Tokenizers and random models small enough to build in a test."""

import tokenizers
import torch
import transformers

from harness import Message, Request
from harness.models.local.job import Job
from harness.models.template import Template

CHAT = (
    "{{ bos_token }}{% for m in messages %}[{{ m.role }}]{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
VOCABULARY = 264


def tokenizer(chat_template=CHAT, added=(), merges=(("Ċ", "Ġ"),)):
    """One token a byte, and one a merge: by default, a newline with an indent. It adds BOS, as Llama's does."""
    alphabet = ["<s>", "</s>", *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({t: i for i, t in enumerate(alphabet)}, list(merges)))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=chat_template
    )
    wrapped.add_tokens(list(added), special_tokens=True)
    return wrapped


SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "initializer_range": 0.2,  # large, so that replies depend on the whole prompt
    "tie_word_embeddings": False,
    "bos_token_id": 0,
    "eos_token_id": 1,
    "pad_token_id": 1,
}


def model(kind="llama", **settings):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config = transformers.AutoConfig.for_model(kind, **(SIZES | settings))
    return transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()


TEMPLATE = Template(tokenizer(), context=1024)


def ask(text, max_tokens=8, **fields):
    return Request((Message("user", text),), max_tokens, **fields)


def run(engine, requests, template=TEMPLATE):
    """The finished jobs, in the order of the requests."""
    jobs = [Job(request, template) for request in requests]
    for job in jobs:
        engine.add(job)
    with torch.inference_mode():
        while not all(job.finish for job in jobs):
            engine.step()
    return jobs


def distinct_prefix_tokens(jobs):
    root, count = {}, 0
    for prompt in (prompt for job in jobs for prompt in job.prompts):
        node = root
        for token in prompt:
            count += token not in node
            node = node.setdefault(token, {})
    return count
