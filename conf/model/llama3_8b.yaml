# Llama-3-8B-Instruct on vLLM; its licence is gated, so set HF_TOKEN
defaults: [vllm, _self_]
name: meta-llama/Meta-Llama-3-8B-Instruct
