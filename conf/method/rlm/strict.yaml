# turns of up to 4,096 tokens, each one block and nothing else
defaults:
  - /method/rlm@_here_
  - _self_

max_tokens: 4096
child_max_tokens: 4096
strict: true
