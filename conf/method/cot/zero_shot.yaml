# with no exemplars
defaults:
  - /method/cot@_here_
  - _self_

shots: 0
