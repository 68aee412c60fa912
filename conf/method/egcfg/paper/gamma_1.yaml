# egcfg/gamma_1 with the paper's templates and limits
defaults:
  - /method/egcfg/paper@_here_
  - _self_

gammas: [1]
