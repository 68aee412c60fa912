# SmolLM2-360M-Instruct on the local engine
_target_: harness.models.local.LocalModel
name: HuggingFaceTB/SmolLM2-360M-Instruct
revision: null  # a branch, tag or commit on the Hub
chat: auto  # use the chat template: auto (if there is one), true or false
thinking: true  # a reasoning model thinks before it answers; false turns that off
thinking_tokens: 16384  # for each thought, apart from the method's limit; at the end of them the model must answer
effort: null  # such as low, medium or high, where the chat template takes reasoning_effort
device: auto  # cpu, cuda, cuda:N or mps
dtype: auto  # bfloat16 where the hardware has it; or float32, bfloat16, float16
cache_gib: null  # memory for keys and values; null chooses from the hardware
concurrency: 256  # the most requests in one batch; the run's own concurrency= counts problems
speculate: true  # check guessed tokens in the same step; replies stay the same
