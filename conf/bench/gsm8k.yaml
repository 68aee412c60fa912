# GSM8K: 1,319 grade-school word problems, with eight exemplars from the training split
_target_: harness.benchmarks.gsm8k.Gsm8k
tasks: null
split: test  # or train, without the exemplars, for developing prompts
data_dir: ${data_dir}
