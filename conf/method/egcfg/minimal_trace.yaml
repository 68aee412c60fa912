# EG-CFG ablation: traces also hold the final variables
defaults:
  - /method/egcfg@_here_
  - _self_

trace: minimal
