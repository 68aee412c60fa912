# with the paper's limits on GSM8K
defaults:
  - /method/pal@_here_
  - _self_

paper_limits: true
