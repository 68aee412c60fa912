# Linux namespaces; needs no root and nothing installed
_target_: harness.sandboxes.NamespaceLauncher
concurrency: null  # programs running at once; null is one for each core
sessions: 64  # sessions open at once, those waiting for the model included
