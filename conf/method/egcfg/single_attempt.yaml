# EG-CFG with one guided attempt and no search
defaults:
  - /method/egcfg@_here_
  - _self_

horizons: [3]
templates: [examples]
temperatures: [0.75]
gammas: [1]
