# Added to the Dockerfile for Podman, which mounts a file system on /tmp and at times fails if that leads into /proc.
# A later mount covers this target, and the worker then makes the rest of the link.
RUN mkdir -p /links/session/tmp && ln -sfn /links/session/tmp /tmp
