# Model-written programs for the first eight rows of the training split.
- official: 0
  program: |-
    april_clips = 48
    may_clips = april_clips / 2
    answer = april_clips + may_clips
  simulated: []
- official: 1
  program: |-
    dollars_per_hour = 12
    minutes_worked = 50
    answer = dollars_per_hour * minutes_worked / 60
  simulated: []
- official: 2
  program: |-
    wallet_price = 100
    saved = wallet_price / 2
    from_parents = 15
    from_grandparents = 2 * from_parents
    answer = wallet_price - saved - from_parents - from_grandparents
  simulated: []
- official: 3
  program: |-
    book_pages = 120
    read_yesterday = 12
    read_today = 2 * read_yesterday
    pages_left = book_pages - read_yesterday - read_today
    answer = pages_left / 2
  simulated: []
- official: 4
  program: |-
    pages_per_letter = 3
    friends = 2
    times_per_week = 2
    weeks_per_year = 52
    answer = pages_per_letter * friends * times_per_week * weeks_per_year
  simulated: []
- official: 5
  program: |-
    yellow = 10
    purple = yellow + yellow * 80 / 100
    green = (yellow + purple) * 25 / 100
    answer = yellow + purple + green
  simulated: []
- official: 6
  program: |-
    large_pizzas = 2
    small_pizzas = 2
    slices_per_large = 16
    slices_per_small = 8
    answer = large_pizzas * slices_per_large + small_pizzas * slices_per_small
  simulated: []
- official: 7
  program: |-
    with_jelly_beans = 2
    with_brownies = 3 * with_jelly_beans
    with_more_jelly_beans = with_brownies + 2
    answer = 2 * with_more_jelly_beans
  simulated: []
