# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    facts = ["Frank decides to shoot", "his hand slips", "a ricochet hits the neighbor"]
    wanted = agent_wanted_outcome("Frank", "neighbor is shot", facts, ret_type=bool)
    as_planned = outcome_came_about_as_planned("neighbor is shot", facts, ret_type=bool)
    answer = "Yes" if wanted and as_planned else "No"
  simulated: [true, false]
- official: 1
  program: |-
    facts = ["both are told to come at 9", "both come at 9", "one person is enough to set off the detector"]
    enough = action_was_enough_for_outcome("Billy arrives", "detector goes off", facts, ret_type=bool)
    abnormal = action_broke_a_norm("Billy arrives", facts, ret_type=bool)
    answer = "Yes" if enough or abnormal else "No"
  simulated: [true, false]
- official: 2
  program: |-
    facts = ["George wants Lena to win", "he aims low", "the dart lands low"]
    wanted = agent_wanted_outcome("George", "dart hits the low region", facts, ret_type=bool)
    as_planned = outcome_came_about_as_planned("dart hits the low region", facts, ret_type=bool)
    answer = "Yes" if wanted and as_planned else "No"
  simulated: [true, true]
