"use strict";

// The page is complete without this script, which only filters it and shows long lists a part at a time.
// Until the lists are paged, the style sheet hides what follows their first part, so that a large page opens quickly.
const root = document.documentElement;
root.classList.add("scripted", "loading");

const FIRST_PART = 50;
const NEXT_PART = 200;

// pager takes charge of one section's list, and returns the function that applies a new filter to it.
function pager(section) {
  const entries = [...section.querySelector(".list").children];
  const counter = section.querySelector("output");
  const total = counter.textContent;
  const choices = [...section.querySelectorAll("[data-filter]")];
  const more = section.appendChild(Object.assign(document.createElement("button"), { type: "button" }));
  const texts = new Map();
  let matches = [];
  let shown = 0;

  function textOf(entry) {
    if (!texts.has(entry)) texts.set(entry, entry.textContent.toLowerCase());
    return texts.get(entry);
  }

  function show(n) {
    shown = Math.min(n, matches.length);
    const visible = new Set(matches.slice(0, shown));
    for (const entry of entries) entry.toggleAttribute("hidden", !visible.has(entry));
    more.hidden = shown === matches.length;
    more.textContent = `Show more (${matches.length - shown} left)`;
  }

  more.addEventListener("click", () => {
    const next = matches[shown];
    show(shown + NEXT_PART);
    // The keyboard goes on from the first new entry, not from the button, which is now far below or gone.
    const stop = next.querySelector("summary") ?? Object.assign(next, { tabIndex: -1 });
    stop.focus();
  });

  return (words, target) => {
    matches = entries.filter((entry) =>
      (!target || !entry.dataset.targets || entry.dataset.targets.split("\t").includes(target)) &&
      choices.every((choice) => !choice.value || entry.dataset[choice.dataset.filter] === choice.value) &&
      words.every((word) => textOf(entry).includes(word)));
    counter.textContent = matches.length === entries.length ? total : `${matches.length} of ${total}`;
    show(FIRST_PART);
  };
}

document.addEventListener("DOMContentLoaded", () => {
  const search = document.getElementById("search");
  const target = document.getElementById("target");
  const pagers = [...document.querySelectorAll("section")].map(pager);

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const apply of pagers) apply(words, target?.value);
  }

  document.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  document.getElementById("theme").addEventListener("click", () => {
    const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.dataset.theme = current === "dark" ? "light" : "dark";
  });

  filter();
  root.classList.remove("loading");
});
