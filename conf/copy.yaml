defaults:
  - config
  - _self_

to: . # the folder for prompts.yaml and exemplars.yaml
