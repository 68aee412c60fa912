# vLLM without a server, for GPUs (model.name= a Hub id or a folder)
_target_: harness.models.vllm.VllmModel
name: ???
revision: null  # a commit, tag or branch on the Hub
dtype: auto  # the checkpoint's own, or float32, bfloat16, float16
chat: auto  # use the chat template (auto: if there is one)
thinking: true  # a reasoning model thinks before it answers; false turns that off
thinking_tokens: 16384  # for each thought, apart from the method's limit; at the end of them the model must answer
effort: null  # such as low, medium or high, where the chat template takes reasoning_effort
context: null  # tokens of prompt and reply together (default: the model's own length)
tensor_parallel: 1  # GPUs that share the model
memory_share: 0.9  # of each GPU's memory
eager: false  # true skips compilation: a faster start and slower decoding
extra: {}  # more vLLM engine arguments, as +model.extra.quantization=fp8
