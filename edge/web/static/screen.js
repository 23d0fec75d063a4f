// The door's session decides what is shown. This page only draws it and passes keys on.
import { play, sleep } from "./video.js";

const KEYBOARD = { Enter: "enter", "#": "enter", Backspace: "delete", Delete: "delete", Escape: "cancel", "*": "cancel" };
const all = (selector) => [...document.querySelectorAll(selector)];
const cues = new Set(all("[data-for]").flatMap((part) => part.dataset.for.split(" ")));
let sent = Promise.resolve();
let shown = "";

function show({ cue, text = "", digits = 0, wait = 0 }) {
  const seconds = Math.ceil(wait);
  if (!cues.has(cue)) cue = text ? "hint" : "idle";
  if (shown === (shown = JSON.stringify([cue, text, digits, seconds]))) return;
  document.body.dataset.cue = cue;
  for (const part of all("[data-for]")) {
    part.classList.toggle("shown", part.dataset.for.split(" ").includes(cue));
  }
  for (const part of all("[data-text]")) part.textContent = text || part.dataset.text;
  document.querySelector(".countdown").textContent =
    `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  // A number may have any length, so six empty dots would stop a guest too soon.
  const dots = Array.from({ length: Math.max(digits, cue === "number" ? 0 : 6) }, () => document.createElement("i"));
  dots.slice(0, digits).forEach((dot) => dot.classList.add("typed"));
  document.querySelector(".dots").replaceChildren(...dots);
}

function post(address, value) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(value),
    signal: AbortSignal.timeout(5000),
  };
  sent = sent.then(() => fetch(address, request)).catch(() => {}); // in order
}

for (const key of all("[data-key]")) key.onpointerdown = () => post("/screen/key", key.dataset.key);
for (const bell of all(".ring")) bell.onpointerdown = () => post("/screen/bell", null);
document.oncontextmenu = () => false;
document.onkeydown = (event) => {
  const key = /^\d$/.test(event.key) ? event.key : KEYBOARD[event.key];
  if (!key || event.ctrlKey || event.metaKey || !document.querySelector(".pad")) return;
  event.preventDefault();
  if (!event.repeat) post("/screen/key", key);
};

for (const video of all("[data-video]")) play(video, video.dataset.video, 60);
for (;;) {
  try {
    const response = await fetch("/screen/view", { signal: AbortSignal.timeout(3000) });
    const view = await response.json();
    // The pages have restarted, perhaps with another configuration or version.
    if (view.page && view.page !== document.body.dataset.page) location.reload();
    show(response.ok ? view : { cue: "down" });
  } catch {
    show({ cue: "down" });
  }
  await sleep(100);
}
