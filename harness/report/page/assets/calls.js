// What a sample sent to the model and ran in the sandbox, in order.
"use strict";

const TEXTS = ["messages", "prefill", "guidance", "tools", "purpose"];

function showCalls(calls, sample) {
  const first = calls.find((call) => call.type === "model");
  const summary = (call, index) => [
    `${index + 1}. ${call.type === "model" ? "Call" : "Execution"}: ${call.purpose} `,
    badge(`${call.seconds.toFixed(2)} s`),
    Boolean(call.result.reasoning) && badge("thought"),
    call.result.finish === "length" && badge("cut off", "odd"),
    call.type !== "model" && call.result.status !== "returned" && badge(call.result.status, "odd"),
    sample.discarded.some((place) => `${call.place}/`.startsWith(`${place}/`)) && badge("run ahead and not used"),
  ];
  const view = (call) => (call.type === "model" ? modelCall(call) : execution(call));
  const folds = calls.map((call, index) => fold(summary(call, index), () => view(call), call === first));
  return calls.length > 0 && el("div.calls", el("h4", "Calls and executions"), folds);
}

const settings = (values) => el("p", Object.entries(values).map(([name, value]) => badge(`${name} = ${JSON.stringify(value)}`)));

/** The examples ahead of the last message are the same for most problems, and so start folded. */
function conversation(messages) {
  const turn = (message) => [el("h4", `Prompt: ${message.role}`), code(message.content), field("Its tool calls", message.tool_calls)];
  const earlier = messages.slice(0, -1);
  return [earlier.length > 0 && fold(`${plural(earlier.length, "earlier message")}`, () => earlier.map(turn)), messages.slice(-1).map(turn)];
}

function modelCall({ request, result }) {
  const { guidance } = request;
  const asked = Object.fromEntries(Object.entries(request).filter(([name]) => !TEXTS.includes(name)));
  const counts = Object.entries(result.usage ?? {}).filter(([, count]) => count !== null);
  return [
    settings({ temperature: 0, ...asked }),
    result.sent && [el("h4", "As sent, in place of those"), settings(result.sent)],
    request.tools && fold("Tools", () => code(request.tools)),
    conversation(request.messages),
    guidance && fold(`Second prompt, at gamma ${guidance.gamma}`, () => conversation(guidance.messages)),
    field("The reply opens with", request.prefill),
    field("Thought", result.reasoning),
    "text" in result && field("Reply", result.text || "(empty)"),
    field("Tool calls", result.tool_calls),
    field("No reply", result.overflow ?? result.filtered),
    "text" in result && settings({ "ended by": result.finish ?? "end", ...Object.fromEntries(counts), ...(result.reused && { reused: true }) }),
  ];
}

function execution({ request, result }) {
  return [
    request.arguments?.map((argument) => field("Given", argument)),
    ["value", "stdout", "stderr", "error"].map((part) => field(part[0].toUpperCase() + part.slice(1), result[part])),
  ];
}
