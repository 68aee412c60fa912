# as the paper ran DeepSeek-V3: sampled preambles, more candidates and the top-5 rule
defaults:
  - /method/egcfg/paper@_here_
  - _self_

unguided: sampled
top_up: 10
top_k: 5
