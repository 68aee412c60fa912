# native tool calling: the model runs Python when it likes, in one lasting interpreter
_target_: harness.methods.tool.ToolCalling
shots: 0 # worked examples for questions, in prose; null is all that the benchmark has
rounds: 8 # messages that may call the tool, before one last request for an answer
max_tokens: ${oc.select:bench.reply_tokens,1024} # of each message
seconds: 10.0 # for one call
output_characters: 2000 # of a call's result; its middle is left out
temperature: 0.0
top_p: 1.0
