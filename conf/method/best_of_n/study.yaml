# as in the project's study: a greedy program of direct's and three sampled ones
defaults:
  - best_of_n
  - _self_
  - override /method@inner: direct

n: 4
