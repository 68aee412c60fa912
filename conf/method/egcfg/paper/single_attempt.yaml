# egcfg/single_attempt with the paper's templates and limits
defaults:
  - /method/egcfg/paper@_here_
  - _self_

horizons: [3]
templates: [examples]
temperatures: [0.75]
gammas: [1]
