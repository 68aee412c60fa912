# egcfg/four_attempts as in the project's study, with short programs
defaults:
  - /method/egcfg/paper@_here_
  - _self_

attempts: 4
max_tokens: 192
