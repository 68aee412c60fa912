# The libraries of one environment. The harness builds this on first use, and copies the worker into each container.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS install
ARG ENVIRONMENT=base
LABEL harness.sandbox.installing=${ENVIRONMENT}
# An engine with no network is given the wheels beside the pins, and PIP_NO_INDEX=1.
ARG PIP_NO_INDEX=0
COPY requirements /requirements
RUN python3 -m pip install --no-cache-dir --only-binary=:all: --find-links /requirements \
    --target /packages -r /requirements/${ENVIRONMENT}.txt

FROM ${BASE}
# Slim images come without bytecode, and a read-only root could not keep any.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"
# Sessions share this file system but not their working folders, so this gives each its own /tmp.
RUN rm -rf /tmp && ln -s /proc/self/cwd /tmp
COPY --from=install /packages /packages
