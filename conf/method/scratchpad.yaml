# Scratchpad: the model writes a program, then its whole trace, then the answer; nothing is executed
_target_: harness.methods.coc.ChainOfCode
variant: lm_state
prompting: single_task  # or cross_task: exemplars from other tasks, drawn by the run's seed
shots: null  # exemplars: null is all that the benchmark has, and 0 gives directions alone
max_tokens: ${oc.select:bench.reply_tokens,1024}  # for the program
trace_tokens: 2048  # for the trace and the answer
temperature: 0.0  # of the program; the trace stays greedy
top_p: 1.0
