"use strict";

// The page is complete without this script, which only filters and sorts its lists and folds the ends of long ones.
// Until they are folded, the style sheet hides what follows their first part, so that a large page opens quickly.
const root = document.documentElement;
root.classList.add("scripted", "loading");

const FIRST_PART = 50;

const all = (selector) => [...document.querySelectorAll(selector)];
const tabbed = (text) => text?.split("\t") ?? [];

// fold puts an empty copy of a list after it, in a <details>: Find looks into one of those, and opens it.
function fold(list) {
  const frame = list.closest(".scroll") ?? list;
  const copy = frame.cloneNode(true);
  const rest = copy.querySelector(".list") ?? copy;
  rest.removeAttribute("id");
  const details = Object.assign(document.createElement("details"), { className: "rest" });
  details.append(document.createElement("summary"), copy);
  frame.after(details);
  return { details, rest };
}

// sorted orders entries by their name, or by one of their figures with the largest first.
function sorted(entries, key) {
  if (!key) return entries;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyed = entries.map((entry) => ({ entry, value: entry.dataset[key] ?? "" }));
  keyed.sort(key === "names" ? (a, b) => compare(a.value, b.value) : (a, b) => b.value - a.value);
  return keyed.map(({ entry }) => entry);
}

// manage takes charge of one list, and returns the function that applies a new filter to it.
function manage(list) {
  const entries = [...list.children];
  list.replaceChildren();
  const { details, rest } = fold(list);
  const firstPart = Number(list.dataset.first ?? FIRST_PART);
  const counter = document.querySelector(`output[for="${list.id}"]`);
  const total = counter?.textContent;
  const choices = all(`[data-filter][aria-controls="${list.id}"]`);
  const order = document.querySelector(`.sort[aria-controls="${list.id}"]`);
  const isTree = list.classList.contains("tree");
  const texts = new Map();
  let applied;

  function textOf(entry) {
    if (!texts.has(entry)) texts.set(entry, entry.textContent.toLowerCase());
    return texts.get(entry);
  }

  return (words, target) => {
    const state = JSON.stringify([words, target, order?.value, choices.map((choice) => choice.value)]);
    if (state === applied) return;
    applied = state;

    const matches = sorted(entries.filter((entry) =>
      (!target || !entry.dataset.targets || tabbed(entry.dataset.targets).includes(target)) &&
      choices.every((choice) => !choice.value || entry.dataset[choice.dataset.filter] === choice.value) &&
      words.every((word) => textOf(entry).includes(word))), order?.value);
    const isNamed = (entry) => words.length > 0 && tabbed(entry.dataset.names?.toLowerCase()).some((name) => words.includes(name));
    const shown = [...matches.filter(isNamed), ...matches.filter((entry) => !isNamed(entry))];

    list.replaceChildren(...shown.slice(0, firstPart));
    rest.replaceChildren();
    for (const entry of shown.slice(firstPart)) rest.append(entry);
    details.hidden = shown.length <= firstPart;
    details.firstChild.textContent = `${rest.children.length} more`;
    // An indent means nothing once the entry above may be another than the parent.
    const showsTree = !words.length && (order?.value ? order.value === "tree" : isTree);
    for (const part of [list, rest]) part.classList.toggle("tree", showsTree);
    if (!counter) return;
    const isFiltered = words.length > 0 || target || choices.some((choice) => choice.value);
    const searched = String(entries.length) === total ? total : `the first ${entries.length}`;
    counter.textContent = isFiltered ? `${shown.length} of ${searched}` : total;
  };
}

// unfoldForPrint opens what paper could not, and closes it again afterwards.
function unfoldForPrint() {
  const folded = all("details:is(.rest, .finding, .rendered, .object):not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
  }, { once: true });
}

document.addEventListener("DOMContentLoaded", () => {
  const search = document.getElementById("search");
  const target = document.getElementById("target");
  const lists = all(".list").map(manage);

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const apply of lists) apply(words, target?.value);
  }

  document.addEventListener("input", filter);
  // After Back, a browser puts the earlier values into the controls without an input event, and as late as this.
  addEventListener("pageshow", () => setTimeout(filter));
  addEventListener("beforeprint", unfoldForPrint);

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
  // A link may lead to an entry that the filter has taken out.
  document.addEventListener("click", (event) => {
    const id = event.target.closest("a")?.hash.slice(1);
    if (!id) return;
    if (!document.getElementById(id)) {
      for (const control of all("#search, #target, [data-filter]")) control.value = "";
      filter();
    }
    for (let around = document.getElementById(id); around; around = around.parentElement) {
      if (around.matches("details")) around.open = true;
    }
  });
  document.getElementById("theme").addEventListener("click", () => {
    const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.dataset.theme = current === "dark" ? "light" : "dark";
  });

  filter();
  root.classList.remove("loading");
});
