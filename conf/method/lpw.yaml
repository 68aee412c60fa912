# LPW: verifies a plan by hand on the visible tests, then debugs the program against that
_target_: harness.methods.repair.lpw.Lpw
plan_rounds: 12  # verifications; if none succeeds, the problem has no answer
rounds: 12  # revisions of the program
walked_tests: 10  # the first this many visible tests are walked through
max_tokens: 1024  # of each reply
temperature: 0.0
