# the answer or program straight away
_target_: harness.methods.prompting.Direct
shots: null # worked examples for questions; null is all that the benchmark has
max_tokens: ${oc.select:bench.reply_tokens,1024}
temperature: 0.0
top_p: 1.0
