# with the paper's limits on GSM8K
defaults:
  - /method/pot@_here_
  - _self_

paper_limits: true
