# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    player_sport = sport_played_by("Bam Adebayo", ret_type=str)
    action_sport = sport_that_has("a reverse layup", ret_type=str)
    answer = "yes" if player_sport == action_sport else "no"
  simulated: ["basketball", "basketball"]
- official: 1
  program: |-
    player_sport = sport_played_by("Santi Cazorla", ret_type=str)
    action_sport = sport_that_has("a touchdown", ret_type=str)
    answer = "yes" if player_sport == action_sport else "no"
  simulated: ["soccer", "American football"]
- official: 2
  program: |-
    player_sport = sport_played_by("DeMar DeRozan", ret_type=str)
    action_sport = sport_that_has("a goal tend", ret_type=str)
    answer = "yes" if player_sport == action_sport else "no"
  simulated: ["basketball", "basketball"]
