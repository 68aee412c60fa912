# Chain of Code: Python runs the model's program, and the model simulates the lines that Python cannot
_target_: harness.methods.coc.ChainOfCode
variant: interweave  # or python, lm, lm_state, try_python_except_lm, try_python_except_lm_state
prompting: single_task  # or cross_task: exemplars from other tasks, drawn by the run's seed
shots: null  # exemplars: null is all that the benchmark has, and 0 gives directions alone
max_tokens: ${oc.select:bench.reply_tokens,1024}  # for the program, and for a final answer by the model
step_tokens: 256  # for one simulated step
short_answers: false  # true holds a final answer to step_tokens
trace_tokens: 2048  # for a whole trace written by the model
retries: 2  # of a step, after an invalid reply
max_simulated_steps: 200  # beyond these, the model gives the final answer
seconds: 5.0  # of Python time, without waits for the model
temperature: 0.0  # of the program; simulated steps stay greedy
top_p: 1.0
