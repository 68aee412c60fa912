# @package _global_
# one problem at a time and no response cache, for latencies that compare
concurrency: 1
cache: false
# Apart from other runs, which it would otherwise resume.
results_dir: results/latency
