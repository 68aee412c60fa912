# EG-CFG ablation: the signal's prompt alone, with no contrast
defaults:
  - /method/egcfg@_here_
  - _self_

gammas: [1]
