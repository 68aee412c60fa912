// Loading the runs' files, and putting a side's samples together by problem.
"use strict";

const KEPT = 40;
const kept = new Map();
const waiting = new Map();

/** The latest few results of `make`, by name. */
function remembered(name, make) {
  const value = kept.get(name) ?? make();
  kept.delete(name);
  kept.set(name, value);
  if (kept.size > KEPT) kept.delete(kept.keys().next().value);
  return value;
}

/** Called by each data file. */
function receive(name, value) {
  for (const resolve of waiting.get(name) ?? []) resolve(value);
  waiting.delete(name);
}

function fetchScript(name) {
  return new Promise((resolve, reject) => {
    waiting.set(name, [...(waiting.get(name) ?? []), resolve]);
    const onerror = () => reject(new Error(`page/${name}.js is missing; copy the whole report folder, or make it again.`));
    document.head.append(el("script", attrs({ src: `page/${name}.js`, onerror, onload: (event) => event.target.remove() })));
  });
}

const load = (name) => remembered(name, () => fetchScript(name));

async function loadSample(item) {
  const [samples] = await load(`${item.run.key}/samples-${item.place[0]}`);
  return JSON.parse(samples[item.place[1]]);
}

async function loadCalls(item) {
  if (!item.calls) return [];
  const [tries, messages] = await load(`${item.run.key}/calls-${item.calls[0]}`);
  const calls = JSON.parse(tries[item.calls[1]]);
  for (const asked of calls.flatMap((call) => [call.request, call.request.guidance])) {
    if (Array.isArray(asked?.messages)) asked.messages = asked.messages.map((number) => JSON.parse(messages[number]));
  }
  return calls;
}

/** Problems by id, each with its samples in all the runs. `counted` names a result, to which it then keeps. */
function loadProblems(runs, counted, task) {
  const keysOf = runs.map((run) => run.key).join(".");
  return remembered(JSON.stringify(["problems", keysOf, counted, Boolean(counted && task)]), async () => {
    const problems = new Map();
    for (const run of runs) {
      const result = run.results.findIndex((each) => each.name === counted);
      const unweighted = new Set(task ? [] : run.results[result]?.unweighted);
      for (const [id, sample, ofTask, status, preview, place, calls, results] of await fetchScript(`${run.key}/index`)) {
        if (counted && (!results.includes(result) || unweighted.has(ofTask))) continue;
        if (!problems.has(id)) problems.set(id, { id, task: ofTask, preview, items: [] });
        problems.get(id).items.push({ run, sample, status, place, calls, fair: results.length > 0 });
      }
    }
    const order = new Intl.Collator("en", { numeric: true }).compare;
    for (const { items } of problems.values()) items.sort((one, other) => runs.indexOf(one.run) - runs.indexOf(other.run) || one.sample - other.sample);
    return new Map([...problems].sort(([one], [other]) => order(one, other)));
  });
}

const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** Whole questions by id, as a search compares them. */
function loadQuestions(runs) {
  return remembered(`questions ${runs.map((run) => run.key)}`, async () => {
    const questions = new Map();
    for (const run of runs) {
      for (let number = 0; number < run.questions; number++) {
        const [rows] = await fetchScript(`${run.key}/questions-${number}`);
        for (const [id, question] of rows.map((each) => JSON.parse(each))) if (!questions.has(id)) questions.set(id, folded(question));
      }
    }
    return questions;
  });
}
