# egcfg/minimal_trace with the paper's templates and limits
defaults:
  - /method/egcfg/paper@_here_
  - _self_

trace: minimal
