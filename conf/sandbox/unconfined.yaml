# no isolation; only for machines that are disposable already
_target_: harness.sandboxes.UnconfinedLauncher
concurrency: null  # programs running at once; null is one for each core
sessions: 64  # sessions open at once, those waiting for the model included
