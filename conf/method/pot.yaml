# Program of Thoughts: the model writes a program, and Python's `ans` is the answer
_target_: harness.methods.pot.ProgramOfThoughts
shots: null  # null shows all (eight on GSM8K, three elsewhere); 0 has the model complete `solver()`
max_tokens: ${oc.select:bench.reply_tokens,null}  # null means 1024, as for every method
paper_limits: false  # on GSM8K: 256 tokens (360 with no shots), and a base model stops at a blank line
seconds: 5.0  # for the program
comment_bias: -2.0  # with no shots, added to the logit of "#" to discourage reasoning in comments
temperature: 0.0  # of the program
top_p: 1.0
