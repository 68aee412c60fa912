# two greedy programs and two sampled ones
defaults:
  - /method/best_of_n@_here_
  - _self_

n: 4
