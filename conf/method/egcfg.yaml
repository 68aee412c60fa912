# EG-CFG: steers each line of code by traces of candidate continuations
_target_: harness.methods.egcfg.EgCfg
attempts: null # at most this many: unguided ones first, and then from the mildest strength up
grid_order: false # with no limit on attempts, go through the grid in order, as the paper does
prose: true # the reply may reason before its code; false opens it with the fence
# The grid, outermost first.
horizons: [null] # lines in a candidate; null lets it run to the end
templates: [plain, long] # the task alone; or asking for one small operation on each line; `examples` adds three to plain
temperatures: [0.7, 0.75, 0.85, 0.95, 1.2, 1.5] # of the candidates
gammas: [0, 0.5, 1, 3] # strength of guidance: 0 is none, and 1 follows the signal's prompt alone
candidates: 3 # sampled before each line
top_up: 0 # this many more, at 1.2 times the temperature, when too few are distinct
top_p: 0.95
top_k: 5 # only this many of the plain prompt's likeliest tokens can win; null lets any
trace: outcome # only what a run returned or raised; minimal adds the final variables, and full every step
verdicts: true # the signal says of each run whether its visible test passed
drafts: best # the signal shows only the candidate that has passed most visible tests so far; or all
trace_limits:
  _target_: harness.methods.tracing.TraceLimits
  head: 20 # events kept from the start of a trace
  tail: 20 # and from its end
  value_characters: 200
  seconds: 2
  steps: 200000 # events after which a run counts as timed out
unguided: greedy # how preambles and gamma 0 are written; or sampled, as published for endpoints
sampled_tokens: 2048 # of a reply that a sampled preamble is cut from
sampled_tries: 10 # to sample a reply that defines the function
max_tokens: 1024 # of a program, after its preamble
stdio_max_tokens: null # another limit for whole programs, as in CodeContests
minutes: 40 # of model time for one attempt
concurrency: 2 # attempts of one problem at once; raise it on a GPU
