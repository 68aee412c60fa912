# egcfg/one_candidate with the paper's templates and limits
defaults:
  - /method/egcfg/paper@_here_
  - _self_

candidates: 1
