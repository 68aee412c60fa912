# egcfg/paper with four attempts at short programs
defaults:
  - /method/egcfg/paper@_here_
  - _self_

attempts: 4
max_tokens: 192
