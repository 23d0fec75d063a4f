// Draws one view of the door on the screen.
import { keepLanguage, offerLanguages, translate, use } from "./languages.js";

export const all = (selector) => [...document.querySelectorAll(selector)];
const cues = new Set(all("[data-for]").flatMap((part) => part.dataset.for.split(" ")));
const MOST_DIGITS = 11; // of a number and a PIN, among fewer than 100,000 people
let shown = "";

export function show({ cue, text = "", digits = 0, wait = 0, lamp = false, lines = [], values = {} }) {
  const seconds = Math.ceil(wait);
  if (cue === "number" && digits > MOST_DIGITS) cue = "code";
  if (!cues.has(cue)) cue = text ? "hint" : "idle";
  document.body.classList.toggle("lamp", lamp);
  if (shown === (shown = JSON.stringify([cue, text, digits, seconds, lines, values]))) return;
  // Whoever chose a language has gone in, or else is still at work on the screen.
  if (document.body.dataset.cue === "welcome" && cue !== "welcome") use();
  else if (digits || seconds) keepLanguage();
  if (digits || cue === "welcome") offerLanguages(false);
  document.body.dataset.cue = cue;
  for (const part of all("[data-for]")) {
    part.classList.toggle("shown", part.dataset.for.split(" ").includes(cue));
  }
  document.querySelector("[data-name]").textContent = cue === "welcome" ? text : "";
  for (const part of all("[data-text]")) part.dataset.say = cue === "welcome" ? "" : text;
  for (const part of all("[data-lines]")) {
    part.replaceChildren(...lines.map(() => document.createElement("p")));
    lines.forEach((line, place) => (part.children[place].dataset.say = line));
  }
  translate(values);
  document.querySelector(".countdown").textContent =
    `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  // A number may have any length, so six empty dots would stop a guest too soon.
  const dots = Array.from({ length: Math.max(digits, { number: 0, code: 16 }[cue] ?? 6) }, () => document.createElement("i"));
  dots.slice(0, digits).forEach((dot) => dot.classList.add("typed"));
  document.querySelector(".dots").replaceChildren(...dots);
}
