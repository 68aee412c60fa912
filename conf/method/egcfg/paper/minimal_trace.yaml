# the paper's ablation of egcfg/paper/local: only the final variables
defaults:
  - /method/egcfg/paper/local@_here_
  - _self_

trace: minimal
