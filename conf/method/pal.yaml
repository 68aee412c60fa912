# PAL: the model writes a function `solution()`, and Python calls it
_target_: harness.methods.pal.ProgramAided
shots: null  # null shows all: eight on GSM8K, three elsewhere
max_tokens: null  # null means 512 on GSM8K, and 1024 elsewhere
seconds: 10.0  # for the program
temperature: 0.0  # of the program
top_p: 1.0
