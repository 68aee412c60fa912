// Switching views, the search box, the keyboard, and the filters above long tables.
"use strict";

const KEYS = new Map([["j", "next"], ["ArrowRight", "next"], ["k", "prev"], ["ArrowLeft", "prev"], ["Escape", "up"]]);
const find = document.getElementById("find");
let showing = Promise.resolve();

async function show() {
  const views = [...document.querySelectorAll("[data-view]")];
  const view = views.find((each) => `#${each.dataset.view}` === location.hash.split("?")[0]) ?? views.find((each) => each.childElementCount);
  if (view.id === "browser") {
    const state = { a: allSides()[0].keys, ...stateOf(location.hash) };
    history.replaceState(null, "", address(state, state)); // so that a saved link always names its run
    const asked = location.hash;
    if (find.value !== (state.find ?? "")) find.value = state.find ?? "";
    const { choices, content } = await browse(state).catch((error) => ({ choices: [], content: el("p.warning", error.message) }));
    if (location.hash !== asked) return;
    const focused = document.activeElement.id;
    document.getElementById("choices").replaceChildren(...choices);
    document.getElementById("found").replaceChildren(el("div", content));
    if (focused && !state.problem) document.getElementById(focused)?.focus();
  }
  for (const each of views) each.hidden = each !== view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${view.dataset.view}` ? "page" : null;
  scrollTo(0, 0);
}

/** Typing makes one step in the history, and not one for each letter. */
find.addEventListener("input", () => {
  const state = stateOf(location.hash);
  history[state.find && !state.problem ? "replaceState" : "pushState"](null, "", address(state, { find: find.value }));
  showing = show();
});

/** Each key waits for the view that the one before it asked for. */
function follow(selector) {
  showing = showing.then(() => {
    const target = document.querySelector(selector);
    if (!target) return undefined;
    history.pushState(null, "", target.hash);
    return show();
  });
}

addEventListener("keydown", (event) => {
  if (document.getElementById("browser").hidden || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target === find && event.key === "Enter") {
    find.blur();
    follow("#found td a[href*='problem=']");
  } else if (event.target.matches("input, select")) {
    return;
  } else if (event.key === "/") {
    find.focus();
  } else if (KEYS.has(event.key)) {
    follow(`#found a[rel=${KEYS.get(event.key)}]`);
  } else {
    return;
  }
  event.preventDefault();
});

for (const controls of document.querySelectorAll(".table-filter")) {
  const rows = [...document.getElementById(controls.dataset.table).tBodies[0].rows];
  const [words, significant] = controls.querySelectorAll("input");
  const texts = rows.map((each) => folded([...each.cells].map((cell) => cell.textContent).join(" ")));
  controls.addEventListener("input", () => {
    const sought = folded(words.value).split(" ");
    rows.forEach((each, index) => {
      each.hidden = !sought.every((word) => texts[index].includes(word)) || Boolean(significant?.checked && !each.querySelector("b"));
    });
    controls.querySelector("output").value = `${rows.filter((each) => !each.hidden).length} of ${plural(rows.length, "row")}`;
  });
}

addEventListener("hashchange", () => (showing = show()));
showing = show();
