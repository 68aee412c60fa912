# @package _global_
# a running Ray cluster, or the one at $RAY_ADDRESS
defaults:
  - override /hydra/launcher: ray

hydra:
  launcher:
    ray:
      init:
        address: auto
        object_store_memory: null # the cluster's own affair
      remote:
        num_cpus: 2
        num_gpus: ${gpus}
        max_calls: 1 # a new process for each job, so that its memory is freed
        max_retries: 10 # after a node dies; the job resumes on another
