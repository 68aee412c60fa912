// Finding problems. All state is in the address, so that Back works and any view can be linked to.
"use strict";

const PAGE_SIZE = 100;
const LISTED_SAMPLES = 6;
const STATUSES = ["correct", "wrong", "no_answer", "truncated", "crashed", "timeout", "infrastructure"];
const isFailure = (item) => item.status !== "correct" && item.status !== "infrastructure";

/** The share of a problem's samples that are right, as the tables have it. NaN without a verdict. */
function score(problem) {
  const right = problem?.items.filter((item) => item.status === "correct").length;
  return right / (right + problem?.items.filter(isFailure).length);
}

// `picks` says which of a problem's samples opens first.
const FILTERS = new Map([
  ["", { title: "Everything", keeps: () => true }],
  ["failed", { title: "A not correct", picks: isFailure }],
  ...STATUSES.map((status) => [status, { title: `A: ${status.replace("_", " ")}`, picks: (item) => item.status === status }]),
  ["only-a", { title: "A right, B wrong", several: "A better than B", paired: true, keeps: (a, b) => score(a) > score(b) }],
  ["only-b", { title: "A wrong, B right", several: "A worse than B", paired: true, keeps: (a, b) => score(a) < score(b) }],
  ["both", { title: "Both right", paired: true, keeps: (a, b) => score(a) + score(b) === 2 }],
  ["neither", { title: "Both wrong", paired: true, keeps: (a, b) => score(a) + score(b) === 0 }],
]);

function address(state, changes) {
  const kept = Object.entries({ ...state, problem: "", page: "", sa: "", sb: "", ...changes }).filter(([, value]) => value !== "");
  return `#browse?${new URLSearchParams(kept)}`;
}

const link = (state, changes, ...content) => el("a", attrs({ href: address(state, changes) }), content);
const step = (rel, state, changes, text) => el("a", attrs({ href: address(state, changes), rel }), text);
const stateOf = (hash) => Object.fromEntries(new URLSearchParams(hash.split("?")[1]));

/** A side is one run, or the seeds of one row of the tables. Null if this report lacks any of them. */
function sideOf(keys, counted) {
  const runs = keys.split(".").map((key) => RUNS.find((run) => run.key === key));
  if (!runs.every((run) => run && (!counted || run.results.some((each) => each.name === counted)))) return null;
  const name = runs.length > 1 ? `${runs[0].row}, ${runs.length} seeds` : runs[0].name;
  return { keys, runs, name, bench: runs[0].bench };
}

function allSides(...chosen) {
  const rows = Map.groupBy(RUNS, (run) => `${run.bench}\n${run.row}`).values();
  const keys = [...rows].flatMap((runs) => [runs.map((run) => run.key).join("."), ...runs.map((run) => run.key)]);
  return [...new Set([...keys, ...chosen.filter(Boolean).map((side) => side.keys)])].map((each) => sideOf(each));
}

function notFound(what) {
  const why = `Not found: this report has no such ${what}. It may have been made again since the link was saved. `;
  return { choices: [], content: el("p.warning", attrs({ id: "not-found" }), why, link({}, {}, "Browse the runs that it has.")) };
}

async function browse(asked) {
  const state = { ca: "", b: "", cb: "", task: "", show: "", find: "", ...asked };
  const [a, b] = [sideOf(state.a, state.ca), state.b && sideOf(state.b, state.cb)];
  if (!a || b === null || (b && b.bench !== a.bench)) return notFound("run");
  const sought = folded(state.find);
  const [ofA, ofB, questions] = await Promise.all([
    loadProblems(a.runs, state.ca, state.task),
    b ? loadProblems(b.runs, state.cb, state.task) : new Map(),
    sought ? loadQuestions(a.runs) : null,
  ]);
  const tasks = [...new Set([...ofA.values()].map((problem) => problem.task))];
  const filter = FILTERS.get(state.show);
  if (state.task && !tasks.includes(state.task)) return notFound("task");
  if (!filter || (filter.paired && !b)) return notFound("filter");
  const keeps = filter.keeps ?? ((problem) => problem.items.some(filter.picks));
  const matches = [...ofA.values()].filter(
    (problem) =>
      (!state.task || problem.task === state.task) &&
      (!state.cb || ofB.has(problem.id)) &&
      keeps(problem, ofB.get(problem.id)) &&
      (!sought || folded(problem.id).includes(sought) || questions.get(problem.id)?.includes(sought)),
  );
  if (state.problem && !ofA.has(state.problem) && !ofB.has(state.problem)) return notFound("problem in that run");
  const sides = [{ ...a, letter: "A", problems: ofA }, ...(b ? [{ ...b, letter: "B", problems: ofB }] : [])];
  const body = state.problem ? await showProblem(state, matches, sides, filter) : showList(state, matches, sides);
  return { choices: choices(state, sides, tasks), content: [showNotes(state, sides), body] };
}

function choices(state, [a, b], tasks) {
  const every = allSides(a, b);
  const peers = every.filter((side) => side.bench === a.bench && side.keys !== a.keys);
  const several = [a, b].some((side) => side?.problems.values().some((problem) => problem.items.length > 1));
  const filters = [...FILTERS].filter(([, filter]) => b || !filter.paired);
  const unpaired = { b: "", cb: "", show: FILTERS.get(state.show).paired ? "" : state.show };
  const reading = { problem: state.problem ?? "" };
  const choice = (title, name, options, changes = () => ({})) => {
    const onchange = async ({ target: { value } }) => (location.hash = address(state, { [name]: value, ...(await changes(value)) }));
    const listed = options.map(([value, text]) => el("option", attrs({ value, selected: value === state[name] }), text));
    return el("label", title, el("select", attrs({ id: name, onchange }), listed));
  };
  const withA = async (keys) => {
    const side = sideOf(keys);
    const problems = await loadProblems(side.runs, "", "");
    const task = problems.values().some((problem) => problem.task === state.task) ? state.task : "";
    const isPaired = side.bench === a.bench && keys !== state.b;
    return { ca: "", cb: "", task, ...(isPaired ? {} : unpaired), ...(side.bench === a.bench && problems.has(state.problem) ? reading : {}) };
  };
  const withB = (keys) => ({ ...(keys ? { cb: "" } : unpaired), ...(a.problems.has(state.problem) ? { ...reading, sa: state.sa ?? "" } : {}) });
  return [
    choice("Run A", "a", every.map((side) => [side.keys, `${side.bench} · ${side.name}`]), withA),
    choice("Run B", "b", [["", "None"], ...peers.map((side) => [side.keys, side.name])], withB),
    choice("Task", "task", [["", "All tasks"], ...tasks.map((task) => [task, task])]),
    choice("Show", "show", filters.map(([key, filter]) => [key, (several && filter.several) || filter.title])),
  ];
}

function showNotes(state, sides) {
  const notes = sides.map(({ letter, runs, problems }) => {
    const count = `${letter}: ${problems.size.toLocaleString("en")} of ${plural(runs[0].total, "problem")}`;
    return el("li", [count, ...new Set(runs.flatMap((run) => run.notes))].join("; "), ".");
  });
  const all = link(state, { ca: "", cb: "", problem: state.problem ?? "" }, "Show all that the runs hold.");
  return el("ul.notes", notes, state.ca && el("li", "These are the problems that the table counts. ", all));
}

function showList(state, matches, sides) {
  const pages = Math.ceil(matches.length / PAGE_SIZE);
  const page = Math.max(0, Math.min(Math.trunc(Number(state.page)) || 0, pages - 1));
  const verdicts = (problem) => {
    if (!problem) return el("small", "not run");
    const { items } = problem;
    const right = items.filter((item) => item.status === "correct").length;
    const shown = items.length > LISTED_SAMPLES ? badge(`${right} of ${items.length} correct`) : items.map((item) => statusBadge(item.status));
    return [shown, !items.some((item) => item.fair) && el("small", "not counted")];
  };
  const rows = matches
    .slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)
    .map(({ id, preview }) =>
      el("tr", el("td", link(state, { problem: id }, id)), sides.map((side) => el("td", verdicts(side.problems.get(id)))), el("td.preview", preview)),
    );
  return [
    el(
      "p.pager",
      el("b", attrs({ id: "count" }), plural(matches.length, "problem")),
      pages > 1 && el("span", `Page ${page + 1} of ${pages}`),
      page > 0 && step("prev", state, { page: page - 1 }, "Previous"),
      page < pages - 1 && step("next", state, { page: page + 1 }, "Next"),
    ),
    rows.length > 0 && table(["Problem", ...sides.map((side) => side.letter), "Question"], rows),
  ];
}

const itemKey = (item) => `${item.run.key}-${item.sample}`;

async function showProblem(state, matches, sides, filter) {
  const id = state.problem;
  const place = matches.findIndex((problem) => problem.id === id);
  const loaded = await Promise.all(
    sides.map(async (side) => {
      const items = side.problems.get(id)?.items ?? [];
      const option = `s${side.letter.toLowerCase()}`;
      const picks = filter.picks ?? (state.show === `only-${side.letter.toLowerCase()}` ? (item) => !isFailure(item) : filter.several && isFailure);
      const item = state[option] ? items.find((each) => itemKey(each) === state[option]) : ((picks && items.find(picks)) || items[0]);
      const [sample, calls] = item ? await Promise.all([loadSample(item), loadCalls(item)]) : [];
      return { side, items, option, item, sample, calls };
    }),
  );
  const article = ({ side, items, option, item, sample, calls }) => {
    const tab = (each) => {
      const name = [side.runs.length > 1 && `seed ${each.run.seed}`, items.some((other) => other.sample) && `sample ${each.sample}`];
      const text = [`${name.filter(Boolean).join(", ")} `, statusBadge(each.status)];
      return each === item ? el("b", text) : link(state, { problem: id, sa: state.sa ?? "", sb: state.sb ?? "", [option]: itemKey(each) }, text);
    };
    const lacking = el("p.caption", items.length ? "Not found: the run has no such sample." : "This run lacks the problem.");
    return el("article", el("h3", `${side.letter}: ${side.name}`), items.length > 1 && el("p.pager", items.map(tab)), sample ? showSample(item.run, sample, calls) : lacking);
  };
  const samples = loaded.map((each) => each.sample).filter(Boolean);
  return [
    el(
      "p.pager",
      step("up", state, { page: place < PAGE_SIZE ? "" : Math.floor(place / PAGE_SIZE) }, "Back to the list"),
      el("span", place < 0 ? "Outside the filter" : `${place + 1} of ${matches.length}`),
      place > 0 && step("prev", state, { problem: matches[place - 1].id }, "Previous"),
      place < matches.length - 1 && step("next", state, { problem: matches[place + 1].id }, "Next"),
      el("small.keys", "Keys: ← → or k j, Esc for the list, / to find"),
    ),
    el("h2", id),
    field("Question", samples.find((sample) => sample.question)?.question),
    field("Reference", samples.find((sample) => sample.reference)?.reference),
    el("div.sides", loaded.map(article)),
  ];
}
