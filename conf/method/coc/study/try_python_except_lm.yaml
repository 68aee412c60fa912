# coc/try_python_except_lm as in the project's study
defaults:
  - /method/coc@_here_
  - _self_

variant: try_python_except_lm
short_answers: true
