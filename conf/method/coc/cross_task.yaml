# with exemplars from other tasks
defaults:
  - coc
  - _self_

prompting: cross_task
