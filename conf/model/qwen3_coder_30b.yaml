# Qwen3-Coder-30B-A3B-Instruct on vLLM, for one 80 GB GPU
defaults: [vllm, _self_]
name: Qwen/Qwen3-Coder-30B-A3B-Instruct
context: 32768  # its own 262,144 would not fit beside the weights
