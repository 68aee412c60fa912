# Self-Debugging: revises a program from feedback on the visible tests
_target_: harness.methods.repair.self_debug.SelfDebug
feedback: explanation  # simple, unit_test, or unit_test after the model's own explanation or trace
rounds: 10  # revisions at most
history: 2  # earlier rounds that stay in the conversation
max_tokens: 1024  # of each reply
temperature: 0.0  # of the revisions; the first program is greedy
