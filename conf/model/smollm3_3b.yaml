# SmolLM3-3B, which thinks before it answers, on the local engine
defaults: [hf, _self_]
name: HuggingFaceTB/SmolLM3-3B
