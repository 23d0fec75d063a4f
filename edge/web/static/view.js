// Draws one view of the door on the screen.
import { keepLanguage, offerLanguages, translate, use } from "./languages.js";

export const all = (selector) => [...document.querySelectorAll(selector)];
const cues = new Set(all("[data-for]").flatMap((part) => part.dataset.for.split(" ")));
let shown = "";

export function show({ cue, text = "", digits = 0, wait = 0, lamp = false }) {
  const seconds = Math.ceil(wait);
  if (!cues.has(cue)) cue = text ? "hint" : "idle";
  document.body.classList.toggle("lamp", lamp);
  if (shown === (shown = JSON.stringify([cue, text, digits, seconds]))) return;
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
  translate();
  document.querySelector(".countdown").textContent =
    `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  // A number may have any length, so six empty dots would stop a guest too soon.
  const dots = Array.from({ length: Math.max(digits, cue === "number" ? 0 : 6) }, () => document.createElement("i"));
  dots.slice(0, digits).forEach((dot) => dot.classList.add("typed"));
  document.querySelector(".dots").replaceChildren(...dots);
}
