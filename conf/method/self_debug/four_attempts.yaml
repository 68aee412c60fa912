# a greedy program and three revisions
defaults:
  - /method/self_debug@_here_
  - _self_

rounds: 3
