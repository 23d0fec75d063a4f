// The door's session decides what is shown. This page only draws it and passes keys on.
import { choose, keepLanguage, offerLanguages } from "./languages.js";
import { play, sleep } from "./video.js";
import { all, show } from "./view.js";

const KEYBOARD = { Enter: "enter", "#": "enter", Backspace: "delete", Delete: "delete", Escape: "cancel", "*": "cancel" };
const ENROLLING = ["consent", "posing", "new_pin", "enrolled"];
let reported = "";
let sent = Promise.resolve();

function post(address, value) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(value),
    signal: AbortSignal.timeout(5000),
  };
  sent = sent.then(() => fetch(address, request)).catch(() => {}); // in order
}

// The record of consent holds the wording in the language in which it was shown.
function reportShown({ cue, session }) {
  if (!ENROLLING.includes(cue)) {
    reported = "";
    return;
  }
  keepLanguage();
  const shown = [session, document.documentElement.lang];
  if (reported !== (reported = String(shown))) post("/screen/shown", shown);
}

// A finger acts as it lands. A click with no pointer behind it is Space or Enter on the button.
function onPress(selector, act) {
  for (const button of all(`${selector}:enabled`)) {
    const press = () => (keepLanguage(), act(button.dataset));
    button.onpointerdown = press;
    button.onmousedown = (event) => event.preventDefault(); // only Tab gives it the focus
    button.onclick = (event) => event.detail === 0 && !event.pointerType && press();
  }
}

onPress("[data-key]", ({ key }) => (offerLanguages(false), post("/screen/key", key)));
onPress("[data-choice]", ({ choice }) => (offerLanguages(false), post("/screen/key", choice)));
onPress(".ring", () => (offerLanguages(false), post("/screen/bell", null)));
onPress(".language", () => offerLanguages());
onPress("[data-language]", ({ language }) => choose(language));
document.oncontextmenu = () => false;
document.onkeydown = (event) => {
  const key = /^\d$/.test(event.key) ? event.key : KEYBOARD[event.key];
  if (!key || event.ctrlKey || event.metaKey || !document.querySelector(".pad")) return;
  if (event.key === "Enter" && document.activeElement.matches("button")) return;
  event.preventDefault();
  document.activeElement.blur(); // so that Enter ends the digits that are typed from here on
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
    reportShown(view);
  } catch {
    show({ cue: "down" });
  }
  await sleep(100);
}
