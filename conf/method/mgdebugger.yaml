# MGDebugger: splits a failing program into small functions and mends them leaves first
_target_: harness.methods.repair.mgdebugger.MgDebugger
rounds: 10  # of splitting and mending
repairs: 3  # of one function in one round
helpers: 8  # functions debugged in one round, besides the root
derived_tests: 5  # for each of them, at most
max_tokens: 1024  # of each reply
temperature: 0.8  # of the debugging; the first program is greedy
