# a greedy program and three sampled ones
defaults:
  - /method/best_of_n@_here_
  - _self_

n: 4
