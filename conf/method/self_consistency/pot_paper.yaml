# majority vote over samples of pot/paper
defaults:
  - self_consistency
  - _self_
  - override /method@inner: pot

inner:
  paper_limits: true
