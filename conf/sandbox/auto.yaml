# Docker if an engine answers, else namespace, else apptainer
_target_: harness.sandboxes.AutoLauncher
concurrency: null  # programs running at once; null is one for each core
sessions: 64  # sessions open at once, those waiting for the model included
base_image: ${oc.env:HARNESS_BASE_IMAGE,"python:3.11-slim-bookworm"}  # any image with Python 3.11 and pip
