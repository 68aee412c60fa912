defaults:
  - config
  - _self_
  - override method: direct

outputs: ??? # a JSON Lines file; a log of lm-eval, Inspect or a batch, or a folder of logs; a run; or "reference"
requests: null # for the results of a batch: its input, by whose text the problems are found
name: null # the model's name in tables (default: the file's)
