# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    letters = {"Modifiers or Adjectives": "(A)", "Numerical Values": "(B)", "Negation or Antonyms": "(C)", "Named Entities": "(D)", "Dropped Content": "(E)", "Facts": "(F)"}
    phrases = {"Baudenkmale": "architectural monuments", "Lenzen (Elbe)": "Lenzen", "Ortsteile": "districts"}
    errors = []
    for german, english in phrases.items():
        error = type_of_translation_error(german, english, ret_type=str)
        errors += [error] if error in letters else []
    answer = letters[errors[0]]
  simulated: ["none", "Named Entities", "none"]
- official: 1
  program: |-
    letters = {"Modifiers or Adjectives": "(A)", "Numerical Values": "(B)", "Negation or Antonyms": "(C)", "Named Entities": "(D)", "Dropped Content": "(E)", "Facts": "(F)"}
    phrases = {"Auf dieser Seite": "On this page", "oberbayerischen Großen Kreisstadt": "town", "Landsberg am Lech": "Landsberg am Lech"}
    errors = []
    for german, english in phrases.items():
        error = type_of_translation_error(german, english, ret_type=str)
        errors += [error] if error in letters else []
    answer = letters[errors[0]]
  simulated: ["none", "Dropped Content", "none"]
- official: 2
  program: |-
    letters = {"Modifiers or Adjectives": "(A)", "Numerical Values": "(B)", "Negation or Antonyms": "(C)", "Named Entities": "(D)", "Dropped Content": "(E)", "Facts": "(F)"}
    phrases = {"ist eine Kleinstadt": "is not a small town", "Badeort": "seaside resort", "Woiwodschaft Pommern": "Pomeranian Voivodeship"}
    errors = []
    for german, english in phrases.items():
        error = type_of_translation_error(german, english, ret_type=str)
        errors += [error] if error in letters else []
    answer = letters[errors[0]]
  simulated: ["Negation or Antonyms", "none", "none"]
