# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    liked = ["Star Wars IV", "Indiana Jones", "Star Wars V", "The Big Lebowski"]
    options = {"(A)": "Tetsuo", "(B)": "the Ironman", "(C)": "The Princess Bride", "(D)": "The Barkley Marathons", "(E)": "Bug"}
    scores = {}
    for letter, movie in options.items():
        score = similarity_out_of_ten(movie, liked, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [1, 2, 9, 1, 2]
- official: 1
  program: |-
    liked = ["Twister", "The Silence of the Lambs", "Independence Day", "Braveheart"]
    options = {"(A)": "They Shoot Horses", "(B)": "Don't They", "(C)": "Forrest Gump", "(D)": "The Salton Sea", "(E)": "Extreme Days"}
    scores = {}
    for letter, movie in options.items():
        score = similarity_out_of_ten(movie, liked, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [2, 1, 9, 3, 1]
- official: 2
  program: |-
    liked = ["Minority Report", "Total Recall", "Inside Out", "Forrest Gump"]
    options = {"(A)": "Phenomena", "(B)": "Lilting", "(C)": "Catwoman", "(D)": "Edge of Tomorrow"}
    scores = {}
    for letter, movie in options.items():
        score = similarity_out_of_ten(movie, liked, ret_type=int)
        scores[letter] = score
    answer = max(scores, key=scores.get)
  simulated: [2, 1, 3, 9]
