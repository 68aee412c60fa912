# EG-CFG within a CPU's means: two greedy attempts and two guided ones
defaults:
  - /method/egcfg@_here_
  - _self_

attempts: 4
