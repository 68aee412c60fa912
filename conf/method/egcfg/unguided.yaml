# EG-CFG's prompts with no guidance: one greedy reply, and what best_of_n samples
_target_: harness.methods.egcfg.Unguided
templates: [plain, long] # best_of_n takes them in turn
prose: true # the reply may reason before its code; false opens it with the fence
thinking: true # false turns a model's thinking off, as EG-CFG must
max_tokens: 1024
stdio_max_tokens: null # another limit for whole programs, as in CodeContests
