# with three exemplars on every benchmark, as in the paper
defaults:
  - /method/coc@_here_
  - _self_

shots: 3
