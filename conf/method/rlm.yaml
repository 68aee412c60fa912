# recursive language model: the input is a variable in a REPL, and code can ask the model about parts of it
defaults:
  - _self_
  - /model@child: null  # answers the sub-calls (default: the run's model): model@method.child=smollm2_360m

_target_: harness.methods.rlm.RecursiveLanguageModel
rounds: 25  # turns of each loop, before one last request for an answer
depth: 1  # 1: sub_rlm is a plain completion; 2: it is a loop whose own sub-calls are plain; and so on
sub_calls: 200  # per problem, at all depths
batch_size: 16  # slices in one sub_query_batch
max_tokens: ${oc.select:bench.reply_tokens,1024}  # of a root turn
child_max_tokens: 1024  # of a child's reply or turn
child_seconds: null  # to wait for one plain sub-call, thinking and queueing included; null leaves that to the model
seconds: 10.0  # of Python time for one block
strict: false  # true refuses a turn with words around its block, or with a `python` block
malformed_turns: 3  # in a row, which end the loop with no answer
restarts: 2  # of a REPL that a block hung or killed, before the last request
input_preview: 500  # characters of the input that the model is shown
longest_output: 1000  # characters; more is stored in a variable
output_preview: 800  # characters shown of a stored output
temperature: 0.0  # of the root's turns; sub-calls stay greedy
top_p: 1.0
