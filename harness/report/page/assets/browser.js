// Finding problems. All state is in the address, so that Back works and any view can be linked to.
"use strict";

const PAGE_SIZE = 100;
const KEPT_FILES = 40;
const STATUSES = ["correct", "wrong", "no_answer", "truncated", "crashed", "timeout", "infrastructure"];
const right = (item) => item?.status === "correct";
const wrong = (item) => Boolean(item) && !right(item) && item.status !== "infrastructure";
const FILTERS = new Map([
  ["", { title: "Everything", keeps: () => true }],
  ["failed", { title: "A not correct", keeps: wrong }],
  ...STATUSES.map((status) => [status, { title: `A: ${status.replace("_", " ")}`, keeps: (a) => a.status === status }]),
  ["only-a", { title: "A right, B wrong", paired: true, keeps: (a, b) => right(a) && wrong(b) }],
  ["only-b", { title: "A wrong, B right", paired: true, keeps: (a, b) => wrong(a) && right(b) }],
  ["both", { title: "Both right", paired: true, keeps: (a, b) => right(a) && right(b) }],
  ["neither", { title: "Both wrong", paired: true, keeps: (a, b) => wrong(a) && wrong(b) }],
]);

const files = new Map();
const waiting = new Map();

/** Called by each data file. */
function receive(name, value) {
  waiting.get(name)(value);
  waiting.delete(name);
}

function load(name, prepare = (value) => value) {
  const file =
    files.get(name) ??
    new Promise((resolve, reject) => {
      waiting.set(name, resolve);
      const onerror = () => reject(new Error(`page/${name}.js is missing; copy the whole report folder, or make it again.`));
      document.head.append(el("script", attrs({ src: `page/${name}.js`, onerror, onload: (event) => event.target.remove() })));
    }).then(prepare);
  files.delete(name);
  files.set(name, file);
  if (files.size > KEPT_FILES) files.delete(files.keys().next().value);
  return file;
}

function loadIndex(run) {
  const order = new Intl.Collator("en", { numeric: true }).compare;
  return load(`${run.key}/index`, (rows) => {
    const items = rows.map(([id, sample, task, status, chunk, place, preview, fair]) => ({ id, sample, task, status, chunk, place, preview, fair }));
    items.sort((one, other) => order(one.id, other.id) || one.sample - other.sample);
    return new Map(items.map((item) => [`${item.sample}:${item.id}`, item]));
  });
}

const loadSample = async (run, item) => JSON.parse((await load(`${run.key}/${item.chunk}`))[item.place]);

function address(state, changes) {
  const kept = Object.entries({ ...state, problem: "", page: "", ...changes }).filter(([, value]) => value !== "");
  return `#browse?${new URLSearchParams(kept)}`;
}

const link = (state, changes, ...content) => el("a", attrs({ href: address(state, changes) }), content);

async function browse(state) {
  const a = RUNS.find((run) => run.key === state.a) ?? RUNS[0];
  const peers = RUNS.filter((run) => run.bench === a.bench && run !== a);
  const b = peers.find((run) => run.key === state.b);
  const [ofA, ofB] = await Promise.all([loadIndex(a), b ? loadIndex(b) : new Map()]);
  const tasks = [...new Set([...ofA.values()].map((item) => item.task))];
  const filters = [...FILTERS].filter(([, filter]) => b || !filter.paired);
  state = {
    ...state,
    a: a.key,
    b: b?.key ?? "",
    task: tasks.includes(state.task) ? state.task : "",
    show: filters.some(([key]) => key === state.show) ? state.show : "",
  };
  const sought = (state.find ?? "").toLowerCase();
  const matches = [...ofA]
    .map(([key, item]) => ({ key, a: item, b: ofB.get(key) }))
    .filter((pair) => !state.task || pair.a.task === state.task)
    .filter((pair) => FILTERS.get(state.show).keeps(pair.a, pair.b))
    .filter((pair) => `${pair.a.id} ${pair.a.preview}`.toLowerCase().includes(sought));

  const choice = (title, name, options) => {
    const onchange = (event) => (location.hash = address(state, { [name]: event.target.value }));
    const choices = options.map(([value, text]) => el("option", attrs({ value, selected: value === state[name] }), text));
    return el("label", title, el("select", attrs({ id: name, onchange }), choices));
  };
  const onchange = (event) => (location.hash = address(state, { find: event.target.value }));
  const controls = el(
    "div.controls",
    choice("Run A", "a", RUNS.map((run) => [run.key, `${run.bench} · ${run.name}`])),
    choice("Run B", "b", [["", "None"], ...peers.map((run) => [run.key, run.name])]),
    choice("Task", "task", [["", "All tasks"], ...tasks.map((task) => [task, task])]),
    choice("Show", "show", filters.map(([key, filter]) => [key, filter.title])),
    el("label", "Find", el("input", attrs({ id: "find", type: "search", value: state.find ?? "", placeholder: "id or opening words", onchange }))),
  );
  const sides = b ? [["A", a, ofA], ["B", b, ofB]] : [["A", a, ofA]];
  const notes = sides.map(([side, run, index]) => {
    const problems = new Set([...index.values()].map((item) => item.id)).size;
    return el("li", [`${side}: ${problems.toLocaleString("en")} of ${plural(run.total, "problem")}`, ...run.notes].join("; "), ".");
  });
  const place = matches.findIndex((pair) => pair.key === state.problem);
  return [controls, el("ul.notes", notes), place < 0 ? showList(state, matches, b) : await showProblem(state, matches, place, a, b)];
}

const sampleName = (item) => (item.sample ? `${item.id} (sample ${item.sample})` : item.id);

function showList(state, matches, b) {
  const pages = Math.ceil(matches.length / PAGE_SIZE);
  const page = Math.max(0, Math.min(Math.trunc(Number(state.page)) || 0, pages - 1));
  const verdict = (item) => (item ? [statusBadge(item.status), !item.fair && el("small", "not counted")] : el("small", "not run"));
  const rows = matches
    .slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)
    .map((pair) =>
      el(
        "tr",
        el("td", link(state, { problem: pair.key }, sampleName(pair.a))),
        el("td", verdict(pair.a)),
        b && el("td", verdict(pair.b)),
        el("td.preview", pair.a.preview),
      ),
    );
  return [
    el(
      "p.pager",
      el("b", attrs({ id: "count" }), plural(matches.length, "sample")),
      pages > 1 && el("span", `Page ${page + 1} of ${pages}`),
      page > 0 && link(state, { page: page - 1 }, "Previous"),
      page < pages - 1 && link(state, { page: page + 1 }, "Next"),
    ),
    rows.length > 0 && table(["Problem", "A", ...(b ? ["B"] : []), "Question"], rows),
  ];
}

async function showProblem(state, matches, place, a, b) {
  const pair = matches[place];
  const [first, second] = await Promise.all([loadSample(a, pair.a), pair.b && loadSample(b, pair.b)]);
  const side = (title, run, sample) =>
    el("article", el("h3", `${title}: ${run.name}`), sample ? showSample(run, sample) : el("p.caption", "This run lacks the problem."));
  return [
    el(
      "p.pager",
      link(state, { page: Math.floor(place / PAGE_SIZE) }, "Back to the list"),
      el("span", `${place + 1} of ${matches.length}`),
      place > 0 && link(state, { problem: matches[place - 1].key }, "Previous"),
      place < matches.length - 1 && link(state, { problem: matches[place + 1].key }, "Next"),
    ),
    el("h2", sampleName(pair.a)),
    field("Question", first.question || second?.question),
    field("Reference", first.reference ?? second?.reference),
    el("div.sides", side("A", a, first), b && side("B", b, second)),
  ];
}

async function show() {
  const asked = location.hash;
  const [name, query] = asked.slice(1).split("?");
  const views = [...document.querySelectorAll("[data-view]")];
  const view = views.find((each) => each.dataset.view === name) ?? views.find((each) => each.childElementCount) ?? views.at(-1);
  if (view.id === "browser") {
    const state = Object.fromEntries(new URLSearchParams(query));
    const content = await browse(state).catch((error) => el("p.warning", error.message));
    if (location.hash !== asked) return;
    const focused = document.activeElement.id;
    view.replaceChildren(el("div", content));
    if (focused) document.getElementById(focused)?.focus();
  }
  for (const each of views) each.hidden = each !== view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view.dataset.view}` ? "page" : null;
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
