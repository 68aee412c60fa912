# PAL: the model writes a function `solution()`, and Python calls it
_target_: harness.methods.pal.ProgramAided
shots: null  # null shows all: eight on GSM8K, three elsewhere
max_tokens: ${oc.select:bench.reply_tokens,null}  # null means 1024, as for every method
paper_limits: false  # on GSM8K: 512 tokens, and a base model stops at two blank lines
seconds: 10.0  # for the program
temperature: 0.0  # of the program
top_p: 1.0
