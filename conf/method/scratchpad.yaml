# Scratchpad: the model writes a program, then its whole trace, then the answer; nothing is executed
_target_: harness.methods.coc.ChainOfCode
variant: lm_state
prompting: single_task  # or cross_task: exemplars from other tasks, drawn by the run's seed
# shots: all that the benchmark has, unless method.shots=N is given; 0 gives directions alone.
# It has no value here so that stored runs with 3 are continued where a benchmark has three.
max_tokens: 1024  # for the program
trace_tokens: 2048  # for the trace and the answer
temperature: 0.0  # of the program; the trace stays greedy
top_p: 1.0
