# EG-CFG with the paper's templates and limits
defaults:
  - /method/egcfg@_here_
  - _self_

templates: [examples, long]
max_tokens: 512
stdio_max_tokens: 1536
