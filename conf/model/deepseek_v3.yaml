# DeepSeek-V3-0324 on a server with raw completions; set model.url
defaults: [server, _self_]
name: deepseek-ai/DeepSeek-V3-0324
api: completions
tokenizer: deepseek-ai/DeepSeek-V3-0324
