# DS-1000: 1,000 data-science snippets for seven libraries, in their own pinned environment
_target_: harness.benchmarks.ds1000.Ds1000
tasks: null  # any of Matplotlib, Numpy, Pandas, Pytorch, Scipy, Sklearn, Tensorflow
data_dir: ${data_dir}
