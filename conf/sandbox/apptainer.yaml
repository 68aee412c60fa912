# for clusters: needs no root, no image and no recent kernel
_target_: harness.sandboxes.ApptainerLauncher
concurrency: null  # programs running at once; null is one for each core
sessions: 64  # sessions open at once, those waiting for the model included
