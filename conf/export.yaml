defaults:
  - config
  - _self_

to: ??? # the folder to copy the runs of results_dir into
