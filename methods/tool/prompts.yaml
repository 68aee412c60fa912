description: >-
  Runs Python code and returns what it prints, the value of its last expression, or its error.
  Variables and functions last from one call to the next. There is no network, and a call may take {{ "%g" % seconds }} seconds.

question: |-
  {% if problem.instruction %}
  {{ problem.instruction }}

  {% endif %}
  {% for example in examples %}
  Example: {{ example.question }}
  {{ example.reasoning }}

  {% endfor %}
  {% if problem.context %}
  {{ problem.context }}

  {% endif %}
  {{ problem.statement }}

  Use the python tool for any calculation. When you know the answer, close with the sentence "{{ problem.answer_cue }} X."

task: |-
  {{ task }}

  Use the python tool to try your code. When it works, end with a message that gives the whole solution in one fenced Python block.

last_request: |-
  You may not call the tool again. {% if problem.kind == "question" %}Answer now, and close with the sentence "{{ problem.answer_cue }} X."{% else %}Give the whole solution now, in one fenced Python block.{% endif %}

# The answers to a call.
silent: The code ran and printed nothing. Use print() to see a value.
unknown: There is no tool named {{ name | tojson }}. The only tool is "python".
malformed: >-
  The call was not run: {{ why }}. Call the tool "python" with one argument, "code", whose value is a string.
cut_off: The call was not run, because your message reached its length limit. Send shorter code.
too_many: The call was not run, because a message may hold {{ most }} calls at most.
lost: >-
  {% if outcome.status == "timeout" %}The code was stopped after {{ "%g" % seconds }} seconds.{% else %}The interpreter died ({{ outcome.error[:200] }}).{% endif %}
  A new interpreter has been started, so define your variables and functions again.
