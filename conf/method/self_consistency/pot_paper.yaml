# majority vote over samples of pot/paper
defaults:
  - /method/self_consistency/pot@_here_
  - _self_

inner:
  paper_limits: true
