// One view for each type of trace. An unknown type, or one that does not fit its view, is shown as JSON.
"use strict";

function showTrace(trace) {
  if (!Object.keys(trace).length) return null;
  const view = TRACE_VIEWS.get(trace.type);
  try {
    if (view) return el("div.trace", view(trace), fold("Trace as JSON", () => code(trace)));
  } catch (error) {
    console.warn(error);
  }
  return field("Trace", trace);
}

function chainOfCode(trace) {
  const steps = trace.steps ?? [];
  const simulated = steps.filter((step) => step.by === "model");
  const lines = (trace.program ?? "").split("\n").map((text, index) => {
    const by = new Set(steps.filter((step) => step.line === index + 1).map((step) => step.by));
    const who = by.size > 1 ? "both" : [...by].join("");
    return el(by.has("model") ? "div.model" : "div", el("span.gutter", `${index + 1} ${who}`), el("span", text));
  });
  return [
    el("h4", "Program"),
    el("div.listing", lines),
    steps.length > 0 && [
      el("h4", `Steps: ${steps.length - simulated.length} by Python, ${simulated.length} simulated by the model`),
      table(["Line", "Run by", "Statement", "State change"], steps.map(cocStep)),
    ],
    trace.elided_steps > 0 && el("p.caption", `Left out of this trace: ${plural(trace.elided_steps, "step")}.`),
    field("Fallback", trace.fallback || null),
    field("Final reply", trace.final_reply),
  ];
}

function cocStep(step) {
  const byModel = step.by === "model";
  const resting = step.rests_on_simulation ?? [];
  const changes = Object.entries(step.delta ?? {}).map(([name, value]) => el("div", el("code", `${name} = ${value}`)));
  const replies = () => step.attempts.map((each) => [code(each.reply), field("Rejected", each.rejected || null)]);
  return el(
    byModel ? "tr.model" : "tr",
    el("td", step.line),
    el("td", badge(byModel ? "model" : "Python", byModel ? "odd" : "plain")),
    el("td.wrap", el("code", step.source), step.error && el("div.error", step.error)),
    el(
      "td.wrap",
      changes,
      resting.length > 0 && el("div.caption", `rests on simulation: ${resting.join(", ")}`),
      step.attempts?.length > 0 && fold(`Model replies (${step.attempts.length})`, replies),
    ),
  );
}

function guidedDecoding(trace) {
  const settings = Object.entries(trace.settings ?? {}).map(([name, value]) => badge(`${name} = ${asText(value)}`));
  const changed = trace.lines.flatMap((line) => line.changes ?? []).length;
  const uncompared = !changed && trace.settings?.gamma === 1;
  // A token that ends a line often holds the next line's indentation.
  const indent = (index) => trace.lines[index - 1]?.text.match(/\n( *)$/)?.[1];
  const showLine = (line, index) => fold(el("code", indent(index), line.text ? markChanges(line) : "(end)"), () => candidates(line));
  return [
    el("p", settings),
    field("Preamble", trace.preamble),
    trace.lines.length > 0 && [
      el("h4", uncompared ? "Lines: at gamma 1 the plain choice is not computed" : `Lines: guidance changed ${plural(changed, "token")}`),
      el("p.caption", changed > 0 && "Marked: the chosen token, after the one it replaced. ", "Open a line for its candidates."),
      el("div.lines", trace.lines.map(showLine)),
    ],
  ];
}

function markChanges(line) {
  const characters = Array.from(line.text); // offsets count code points, as Python does
  const visible = (token) => token.replaceAll("\n", "↵");
  const parts = [];
  let done = 0;
  for (const change of line.changes ?? []) {
    parts.push(characters.slice(done, change.offset).join(""));
    parts.push(el("del", visible(change.plain)), el("mark", visible(change.chosen)));
    done = change.offset + Array.from(change.chosen).length;
  }
  return [parts, characters.slice(done).join("").replace(/\n *$/, "")];
}

function candidates(line) {
  return [
    line.shortened && el("p.caption", "The signal was shortened to fit the model's context."),
    !line.candidates?.length && el("p.caption", "No candidates: this line was decoded without guidance."),
    line.candidates?.map((candidate, index) => [
      field(`Candidate ${index + 1}`, candidate.code),
      candidate.traces?.map((each) => [el("p", el("code", each.invocation)), code(each.trace)]),
    ]),
    line.signal && fold("Signal given to the model", () => code(line.signal)),
  ];
}

function rounds(list) {
  const subCall = (call) => () => [field("Prompt", call.prompt), rounds(call.rounds ?? []), field("Reply", call.reply)];
  return list.map((round, index) =>
    el(
      "div.turn",
      field(`Round ${index + 1}`, round.code || round.reply || "(empty reply)"),
      round.code && fold("Whole reply", () => code(round.reply)),
      round.sub_calls?.map((call) => fold(`Sub-call: ${call.function}`, subCall(call))),
      field("Output", round.output),
      field("Error", round.error),
    ),
  );
}

function repair(trace) {
  return [
    trace.turns.map((turn) => fold(`Turn: ${turn.step}`, () => [field("Prompt", turn.prompt), field("Reply", turn.reply)])),
    field("Program", trace.program),
  ];
}

function toolTurns(trace) {
  const call = (each) => [
    el("p", badge(`call: ${each.name || "unreadable"}`), badge(each.status, each.status === "ran" ? "good" : "bad")),
    code(each.code),
    field("Result", each.result),
  ];
  return trace.turns.map((turn, index) =>
    el(
      "div.turn",
      el("h4", `Message ${index + 1}`),
      turn.thought && fold("Thought", () => code(turn.thought)),
      turn.reply && code(turn.reply),
      turn.calls.map(call),
    ),
  );
}

function votes(trace) {
  const ranked = Object.entries(trace.votes).sort((one, other) => other[1] - one[1]);
  const vote = ([answer, count]) => el("tr", el("td.wrap", el("code", answer)), el("td", count));
  return [el("h4", "Votes"), table(["Answer", "Votes"], ranked.map(vote))];
}

const TRACE_VIEWS = new Map([
  ["coc", chainOfCode],
  ["egcfg", guidedDecoding],
  ["program", (trace) => [field("Program", trace.program), field("Output", trace.stdout), field("Error", trace.error)]],
  ["repair", repair],
  ["rlm", (trace) => [rounds(trace.rounds), field("Ended", trace.ended)]],
  ["tool", toolTurns],
  ["vote", votes],
]);
