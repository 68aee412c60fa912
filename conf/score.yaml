defaults:
  - config
  - _self_
  - override method: direct

outputs: ??? # a JSON Lines file, a run folder, or "reference"
name: null # the model's name in tables (default: the file's)
