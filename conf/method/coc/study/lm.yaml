# coc/lm as in the project's study
defaults:
  - /method/coc@_here_
  - _self_

variant: lm
short_answers: true
