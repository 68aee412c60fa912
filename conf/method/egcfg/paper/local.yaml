# as the paper ran its 1.3B model: candidates are whole functions
defaults:
  - /method/egcfg/paper@_here_
  - _self_

horizons: [null]
