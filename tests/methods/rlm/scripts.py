"""A scripted root and child that solve the long tasks the way the method intends."""

import re

from tests.benchmarks.test_fresh import is_pleased

SOLVING = {
    "needles": "finalize(' '.join(search(rf'Locker {n} .*')[0]['match'].split()[-1][:-1] for n in LOCKERS))",
    "totals": """\
import re
moves = re.findall(r'(received|shipped) (\\d+)', context)
finalize(sum(int(n) if verb == 'received' else -int(n) for verb, n in moves))""",
    "judgements": """\
pieces = chunk(30000)
batches = [sub_query_batch('How many are pleased?', pieces[i : i + 16]) for i in range(0, len(pieces), 16)]
finalize(sum(int(reply) for batch in batches for reply in batch))""",
}


def block(code):
    return f"```repl\n{code}\n```"


def solver_of(task):
    def reply(request):
        text = request.messages[0].content
        if request.purpose == "sub-query":
            return str(sum(map(is_pleased, text.strip().splitlines()[2:])))
        if len(request.messages) == 1:
            return block("print(context_meta())\nprint(context)")
        lockers = re.findall(r"\d{4,}", text.rpartition("Task: ")[2])
        return block(SOLVING[task].replace("LOCKERS", repr(lockers)))

    return reply
