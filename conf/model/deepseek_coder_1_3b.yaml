# DeepSeek-Coder-1.3B-Instruct on the local engine
defaults: [hf, _self_]
name: deepseek-ai/deepseek-coder-1.3b-instruct
