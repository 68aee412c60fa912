# EG-CFG with one guided attempt and no search
defaults:
  - /method/egcfg@_here_
  - _self_

templates: [plain]
temperatures: [0.75]
gammas: [1]
