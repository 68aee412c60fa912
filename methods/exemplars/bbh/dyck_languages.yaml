# Model-written programs for the three questions of the official prompt.
- official: 0
  program: |-
    import re
    unclosed = "[ { [".replace(" ", "")
    pair = r"\(\)|\[\]|\{\}|<>"
    while re.search(pair, unclosed):
        unclosed = re.sub(pair, "", unclosed)
    closer = {"(": ")", "[": "]", "{": "}", "<": ">"}
    answer = " ".join(closer[bracket] for bracket in reversed(unclosed))
  simulated: []
- official: 1
  program: |-
    import re
    unclosed = "< > ( ( [ [ ( { } ) [ < > ] ]".replace(" ", "")
    pair = r"\(\)|\[\]|\{\}|<>"
    while re.search(pair, unclosed):
        unclosed = re.sub(pair, "", unclosed)
    closer = {"(": ")", "[": "]", "{": "}", "<": ">"}
    answer = " ".join(closer[bracket] for bracket in reversed(unclosed))
  simulated: []
- official: 2
  program: |-
    import re
    unclosed = "< [ < [ { < [ ] < { } > > } ] > { { ( ) } { < [ < > ] > }".replace(" ", "")
    pair = r"\(\)|\[\]|\{\}|<>"
    while re.search(pair, unclosed):
        unclosed = re.sub(pair, "", unclosed)
    closer = {"(": ")", "[": "]", "{": "}", "<": ">"}
    answer = " ".join(closer[bracket] for bracket in reversed(unclosed))
  simulated: []
