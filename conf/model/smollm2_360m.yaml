# SmolLM2-360M-Instruct on the local engine
_target_: harness.models.local.LocalModel
name: HuggingFaceTB/SmolLM2-360M-Instruct
revision: null  # a branch, tag or commit on the Hub
chat: auto  # use the chat template: auto (if there is one), true or false
thinking: true  # let a reasoning model think before it answers
device: auto  # cpu, cuda, cuda:N or mps
dtype: auto  # bfloat16 where the hardware has it; or float32, bfloat16, float16
cache_gib: null  # memory for keys and values; null chooses from the hardware
concurrency: 64  # requests in one batch
speculate: true  # check guessed tokens in the same step; replies stay the same
