# EG-CFG within a CPU's means: two greedy attempts and two guided ones, of short programs
defaults:
  - /method/egcfg@_here_
  - _self_

attempts: 4
max_tokens: 192
