# any OpenAI-compatible server (model.url=, model.name=; key from OPENAI_API_KEY)
_target_: harness.models.server.ServerModel
url: ???  # ends in /v1
name: ???  # as the server lists it
api: chat  # or completions: raw text, which base models and guidance need
prefill: false  # chat: true if the server continues a final assistant message, as vLLM and llama.cpp do
tokenizer: null  # Hub id or folder; applies logit bias, and with completions the chat template
chat: auto  # completions: use the tokenizer's chat template (auto: if it has one)
thinking: true  # let a reasoning model think before it answers
thinking_tokens: 16384  # the most that one thought may take, beside the method's limit on the answer
effort: null  # how hard to think, in the provider's words: low, medium, high and so on
max_stops: 4  # stop strings sent; the rest are applied to the reply
top_logprobs: 5  # completions: tokens that guidance compares; 0 if the server gives none
limit_field: max_tokens  # or max_completion_tokens: the one to try first
extra: {}  # more fields for every request, as +model.extra.service_tier=flex; null leaves one out
deployment: null  # identifies the server in place of its URL, so that a run resumes at another address
notice_changes: true  # start a new run when the server says that other weights stand behind the name
prompt_price: null  # per million tokens
cached_price: null  # per million cached prompt tokens (default: prompt_price)
generated_price: null  # per million tokens
concurrency: 256  # the most requests in flight; the run's own concurrency= counts problems
retries: 10  # after a 429, a 5xx, an error inside a 200, a timeout or a dropped connection
timeout: 1800  # seconds to wait for one reply
