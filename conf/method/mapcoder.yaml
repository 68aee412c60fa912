# MapCoder: recalls similar problems, plans from each, then codes and debugs the likeliest plan first
_target_: harness.methods.repair.mapcoder.MapCoder
recalls: 3  # similar problems, and so plans
rounds: 5  # revisions under each plan
recall_tokens: 2048  # of the reply with the problems and the tutorial
max_tokens: 1024  # of each other reply
temperature: 0.0
