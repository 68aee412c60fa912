# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    from datetime import date, timedelta
    today = iso_date_of("Christmas Eve of 1937", ret_type=str)
    asked = (date.fromisoformat(today) - timedelta(days=10)).strftime("%m/%d/%Y")
    letters = {"12/14/2026": "(A)", "12/14/1950": "(B)", "12/14/2007": "(C)", "12/14/1937": "(D)", "07/14/1938": "(E)", "12/14/1988": "(F)"}
    answer = letters[asked]
  simulated: ["1937-12-24"]
- official: 1
  program: |-
    from datetime import date, timedelta
    tomorrow = iso_date_of("11/12/2019", ret_type=str)
    today = date.fromisoformat(tomorrow) - timedelta(days=1)
    asked = today.replace(year=today.year - 1).strftime("%m/%d/%Y")
    letters = {"09/04/2018": "(A)", "11/11/2018": "(B)", "08/25/2018": "(C)", "11/02/2018": "(D)", "11/04/2018": "(E)"}
    answer = letters[asked]
  simulated: ["2019-11-12"]
- official: 2
  program: |-
    from datetime import date, timedelta
    wedding = iso_date_of("Jan 2, 1958", ret_type=str)
    today = date.fromisoformat(wedding).replace(year=1958 + 5)
    asked = (today + timedelta(days=1)).strftime("%m/%d/%Y")
    letters = {"01/11/1961": "(A)", "01/03/1963": "(B)", "01/18/1961": "(C)", "10/14/1960": "(D)", "01/03/1982": "(E)", "12/03/1960": "(F)"}
    answer = letters[asked]
  simulated: ["1958-01-02"]
