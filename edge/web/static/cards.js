// The door hands over a tapped card only in answer to a request, and this page makes the requests.
// So the wait ends with the page, and a card that is tapped later goes to nobody.
import { sleep } from "./video.js";

const form = document.querySelector("form[data-tap-seconds]");
const [start, cancel] = form.querySelectorAll("button");
const waiting = form.querySelector("[data-waiting]");
const notice = form.querySelector("[role=alert]");
let deadline = 0;
let isCancelled = false;

async function ask() {
  const request = { method: "post", headers: { "X-Script": "1" }, body: new FormData(form) };
  const answer = await (await fetch(form.action, request)).json();
  if (!answer.csrf_token || answer.csrf_token === form.csrf_token.value) return answer;
  form.csrf_token.value = answer.csrf_token; // the page is from before a restart or a new login
  return {};
}

// Gives the reason why no card was added.
async function waitForCard() {
  while (!isCancelled && performance.now() < deadline) {
    waiting.querySelector("span").textContent = Math.ceil((deadline - performance.now()) / 1000);
    const { next, error, reload } = await ask();
    if (next) return location.assign(next);
    if (reload) return location.reload();
    if (error) return error;
    await sleep(200);
  }
  if (isCancelled) return "The wait was cancelled, and no card was added.";
  return `No card was held to the reader within ${form.dataset.tapSeconds} seconds.`;
}

start.onclick = async () => {
  [deadline, isCancelled] = [performance.now() + 1000 * form.dataset.tapSeconds, false];
  [start.hidden, waiting.hidden, cancel.hidden, notice.hidden] = [true, false, false, true];
  const problem = await waitForCard().catch(() => "The door's computer does not answer.");
  [start.hidden, waiting.hidden, cancel.hidden] = [false, true, true];
  Object.assign(notice, { textContent: problem ?? "", hidden: !problem });
};
cancel.onclick = () => (isCancelled = true);
// This also fires when the page is left, so that going back to it does not resume the wait.
document.addEventListener("visibilitychange", cancel.onclick);
