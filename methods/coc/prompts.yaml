program_system: >-
  Answer each question with one Python program in a fenced block, and nothing else.
  {% if shots %}Continue the pattern of the earlier programs. {% endif %}Compute whatever can be computed.
  For a step that needs judgement or knowledge, call an undefined function with a descriptive name and give
  its result's type, as in `kind = kind_of(item, ret_type=str)`; such calls are answered for you.
  End by assigning `answer`. For multiple choice it is the option's label, such as "(B)".

question: |-
  Q: {{ question }}
  A:

program: |-
  Q: {{ question }}
  {{ program }}
  {{ cue }}

trace_system: |-
  Act as the Python interpreter for each program, and write its trace. Open with `state: {}`. For each line executed, write `line:` and the line, then `delta state:` and a Python dict literal of the variables it set or changed. A call to an undefined function returns what its name and the question imply. Close with `A:` and the value of `answer`.
  {%- if not shots %}
   A step looks like this:
  line: kind = kind_of('pear', ret_type=str)
  delta state: {'kind': 'fruit'}
  {%- endif %}

answer_system: >-
  Work out in your head what each program assigns to `answer`, and reply with that value alone.
  A call to an undefined function returns what its name and the question imply.

# For models that cannot continue a reply, the unfinished trace is in the user's turn.
step_system: >-
  The last trace below is unfinished. Act as the Python interpreter for its last line only: reply with one Python
  dict literal of the variables which that line sets or changes, such as {'kind': 'fruit'}, and nothing else.
  A call to an undefined function returns what its name and the question imply.

# Closes that turn. Without it a model that thinks answers the whole question, or runs a loop's last turn.
step_request: |-
  Do not answer the question, and do not run the rest of the program. Execution has reached this line:
  {{ step.asked }}
  {% for name, value in step.reads.items() %}
  Right now, {{ name }} = {{ value }}
  {% endfor %}
  Run that line once, and reply with its delta state: one dict{{ " that gives the value of '%s'" % target if target }}.

conclusion_system: >-
  The last trace below stops early, because its program could not be finished.
  Reply with the answer to the last question, and nothing else.
