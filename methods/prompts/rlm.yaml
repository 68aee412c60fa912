task: |-
  {% if problem.instruction %}
  {{ problem.instruction }}
  {% endif %}
  {% if problem.context %}
  {{ problem.statement }}
  {%- else %}
  Answer the question that `context` holds.
  {%- endif %}
  {%- if problem.answer_format == "choice" %} The answer is an option's letter, such as (B).{% endif %}

opening: |
  You work in a Python REPL that keeps its variables between turns. The variable `context` holds the input, a string of {{ text | length }} characters that you see only through code. These functions are defined:

  context_meta(): its character and line counts, head and tail
  peek(start, end, unit="chars"): a slice of it, by "chars" or "lines"
  search(pattern, max_hits=100): regex hits, each a dict with start, end, match and snippet
  chunk(max_chars=20000, overlap=0): a list of strings that cover it
  sub_query(prompt, slice=None): a language model's reply to the prompt and that text
  sub_query_batch(prompt, slices): a list of replies, one for each of at most {{ budgets.batch_size }} texts
  sub_rlm(prompt, source=None): the answer of a worker like you, whose input is `source`
  finalize(value): ends your work, with that value as the answer

  Count, search and calculate in Python. Use the {{ budgets.sub_calls }} sub-calls you have for judging what text means; one that fails returns a string starting with "[sub-call failed". You have {{ budgets.rounds }} turns. Each must be exactly one block like this, with no other words:

  ```repl
  lines = context.splitlines()
  print(len(lines), lines[:3])
  ```

  The input begins:
  {{ text[:budgets.input_preview] }}

  Task: {{ task }}

result: |
  {% if ran.output or not ran.error %}
  Output:
  {{ ran.output.rstrip() or "(nothing printed)" }}
  {% endif %}
  {% if ran.stored %}
  [{{ ran.stored }} characters are in the variable {{ handle }}]
  {% endif %}
  {% if ran.error %}
  Error: {{ ran.error }}
  {% endif %}

lost: >-
  {% if outcome.status == "timeout" %}The block ran for over {{ "%g" % budgets.seconds }} s{% else %}The block ended the
  REPL ({{ outcome.error }}){% endif %}, so the REPL starts again with only `context` and the functions.

reminder: |
  Nothing ran. Reply with exactly one block that opens with ```repl and closes with ```, and no other words. To answer, call finalize(value) in it.

last_request: |

  No more code will run. State your best answer in the form "The answer is X."

failed: "[sub-call failed: {{ reason }}]"
