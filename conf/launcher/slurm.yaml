# @package _global_
# a Slurm job array, through Submitit
defaults:
  - override /hydra/launcher: submitit_slurm

hydra:
  launcher:
    cpus_per_task: 8
    gpus_per_node: ${gpus}
    mem_gb: 64
    timeout_min: 720
    max_num_timeout: 100 # a job that runs out of time is queued again, and resumes
