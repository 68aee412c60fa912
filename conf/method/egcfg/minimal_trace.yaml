# EG-CFG ablation: traces hold only the final variables
defaults:
  - /method/egcfg@_here_
  - _self_

trace: minimal
