# the recorded replies of model.run=RUN, while programs really run and are graded again
_target_: harness.models.replay.ReplayModel
run: ??? # a run folder
