# Python runs the whole program; a failure is a wrong answer
defaults:
  - coc
  - _self_

variant: python
