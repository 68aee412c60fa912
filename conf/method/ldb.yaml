# LDB: judges a failing run block by block, then writes the program again
_target_: harness.methods.repair.ldb.Ldb
rounds: 10  # revisions at most
blocks: 10  # shown of one run: half from its start, half from its end
history: 1  # earlier rounds that stay in the conversation
max_tokens: 1024  # of each reply
temperature: 0.0  # of the revisions; the first program is greedy
