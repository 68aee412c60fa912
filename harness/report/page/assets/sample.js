// One sample: its verdict, reply, trace, attempts and costs.
"use strict";

function showSample(run, sample, calls) {
  const marks = [sample.flag, sample.stopped_by && `stopped by the ${sample.stopped_by} limit`, ...sample.notes];
  const tags = Object.entries(sample.tags).map(([name, value]) => badge(`${name} = ${value}`));
  const reply = sample.reply || sample.solution?.text;
  const replyIsInTrace = Boolean(sample.trace.program || sample.trace.rounds || sample.trace.lines);
  const replyIsInCall = calls.find((call) => call.type === "model")?.result.text === reply && sample.attempts.length < 2;
  return [
    el("p", statusBadge(sample.status), marks.filter(Boolean).map((mark) => badge(mark, "odd")), tags),
    !sample.question && el("p.caption", "This record holds no text, as in an exported run."),
    field("Answer", sample.answer),
    field("Reason", sample.reason),
    replyIsInTrace ? reply && fold("Reply", () => code(reply)) : !replyIsInCall && field("Reply", reply),
    sample.attempts.length === 1 && showTests(sample.attempts[0], sample.trace),
    showTrace(sample.trace),
    sample.attempts.length > 1 && [el("h4", "Attempts"), sample.attempts.map((_, index) => showAttempt(sample, index))],
    showCalls(calls, sample),
    run.missing && el("p.caption", `Calls are missing: ${run.missing}`),
    showUsage(sample),
    fold("Provenance", () => [
      field("Folder", run.folder),
      field("Its rows of calls.jsonl have this try_id", sample.try_id),
      field("Run", run.provenance),
    ]),
  ];
}

function showAttempt(sample, index) {
  const attempt = sample.attempts[index];
  const kept = index === sample.chosen;
  const trace = kept ? sample.trace : attempt.trace;
  const summary = [
    `Attempt ${index + 1} `,
    kept && badge("kept", "good"),
    attempt.tags.guided === true && badge("guided"),
    attempt.score !== null && badge(`${Math.round(100 * attempt.score)}% of visible tests`),
    attempt.correct !== null && badge(attempt.correct ? "oracle: correct" : "oracle: wrong"),
    attempt.charged_tokens !== null && badge(`${plural(attempt.charged_tokens, "token")} so far`),
  ];
  return fold(summary, () => [field("Solution", attempt.solution?.text), showTests(attempt, trace), showTrace(trace)]);
}

/** An earlier release kept them only in a repair's trace. */
function showTests(attempt, trace) {
  const tests = attempt.tests.length || !Array.isArray(trace.tests) ? attempt.tests : trace.tests;
  const text = (value) => el("td.wrap", el("code", value));
  const test = (each) =>
    el("tr", text(each.test), el("td", badge(each.status, each.status === "passed" ? "good" : "bad")), text(each.expected), text([each.actual, each.error].filter(Boolean).join("\n")));
  if (tests.length) return el("div.tests", table(["Visible test", "Status", "Expected", "Got"], tests.map(test)));
  return attempt.score === 0 && attempt.solution && el("p.caption", attempt.solution.reason || "No test is recorded: the reply held no program, or the run predates these records.");
}

function showUsage(sample) {
  const count = (value) => (value === null ? "unknown" : value.toLocaleString("en"));
  const usage = sample.usage.map((each) =>
    row(each.scope ? `${each.purpose} in ${each.scope}` : each.purpose, ...[each.calls, each.prompt, each.cached, each.generated, each.reasoning].map(count)),
  );
  const [total, model, sandbox, queued] = ["total", "model", "sandbox", "queued"].map((part) => sample.latency[part].toFixed(2));
  return [
    el("h4", "Cost"),
    usage.length > 0 && table(["Purpose", "Calls", "Prompt", "Cached", "Generated", "Of which reasoning"], usage),
    el(
      "p.caption",
      `${total} s: model ${model}, sandbox ${sandbox}, queued ${queued}. `,
      `${plural(sample.executions, "execution")}, ${plural(sample.reused_calls, "reused call")}.`,
    ),
  ];
}
