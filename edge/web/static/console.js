import { dropDrafts, keepDrafts, restoreDrafts } from "./drafts.js";
import { play, sleep } from "./video.js";

const headers = { "X-Script": "1" };
const dialog = document.querySelector("dialog");

function reloadWithDrafts() {
  keepDrafts();
  location.reload();
}

// Gives the console's answer: `next`, `saved`, `said`, `error`, `reload`, or the ticket of a `capture`.
async function ask(action, method, body, again = true) {
  const query = method === "get" ? `?${new URLSearchParams(body)}` : "";
  const response = await fetch(action + query, { method, headers, body: query ? null : body });
  const file = response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/);
  if (!file) {
    const answer = await response.json();
    if (!(answer.csrf_token && again)) return answer;
    body.set("csrf_token", answer.csrf_token); // the page is from before a restart or a new login
    return ask(action, method, body, false);
  }
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: file[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return { saved: true };
}

async function followCapture() {
  const video = dialog.querySelector("img");
  play(video, video.dataset.source, 100, () => dialog.open);
  while (dialog.open) {
    const { prompt, taken = 0, of = 1 } = await ask(dialog.dataset.progress, "get", {}).catch(() => ({}));
    dialog.querySelector("h2").textContent = prompt ?? "One moment";
    Object.assign(dialog.querySelector("progress"), { max: of, value: taken });
    await sleep(200);
  }
}

// The first request only takes the faces. Unless this page is still here to send the second,
// nothing is stored.
async function capture(action, body) {
  const cancel = () => navigator.sendBeacon(dialog.dataset.cancel, new URLSearchParams({ csrf_token: body.get("csrf_token") }));
  dialog.onclose = cancel;
  window.onpagehide = () => (cancel(), dialog.close());
  dialog.querySelector("button").onclick = () => dialog.close();
  dialog.showModal();
  followCapture();
  let answer;
  try {
    answer = await ask(action, "post", body);
    if (!dialog.open) return { error: "The capture was cancelled, and nothing was stored." };
  } finally {
    dialog.onclose = window.onpagehide = null;
    dialog.close();
  }
  if (!answer.capture) return answer;
  body.set("capture", answer.capture);
  return ask(action, "post", body);
}

// A message has backticks round a command. On the server, `with_code` does the same.
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part));

function objection(form) {
  for (const input of form.querySelectorAll("[data-most-bytes]")) {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    if (bytes > input.dataset.mostBytes) return input.dataset.tooMuch;
  }
}

// Sent by script, so that a refusal appears in place and nothing typed is lost.
async function send(form, button) {
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new FormData(form, button);
  if ("clock" in form.dataset) {
    body.set("now", new Date().toISOString());
    body.set("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  }
  const captures = dialog && body.get("source") === "camera";
  form.inert = true;
  try {
    const { next, saved, said, error, reload } = await (captures ? capture(action, body) : ask(action, form.method, body));
    if (reload) reloadWithDrafts();
    if (saved && form.method === "post") form.reset();
    if (said) {
      const note = Object.assign(document.createElement("p"), { className: "notice earlier", role: "status", textContent: said });
      form.appendChild(note).scrollIntoView({ block: "nearest" });
    }
    if (next) {
      keepDrafts(form);
      const here = location.pathname + location.search;
      location.assign(next);
      if (next.startsWith(`${here}#`)) location.reload(); // or the browser would only scroll
    }
    return error;
  } catch {
    return "The door's computer does not answer.";
  } finally {
    form.inert = false;
  }
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if ("logout" in form.dataset) dropDrafts();
  const notice = form.querySelector(":scope > [role=alert]");
  if (!notice || (form.method === "get" && !button?.hasAttribute("formaction"))) return;
  event.preventDefault();
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) return;
  // What an earlier action said would be taken for the result of this one.
  for (const old of [...document.querySelectorAll(".earlier"), ...form.querySelectorAll(".unsaved")]) old.remove();
  for (const old of document.querySelectorAll("form > [role=alert]")) old.hidden = true;
  const problem = objection(form) ?? (await send(form, button));
  notice.replaceChildren(...withCode(problem ?? ""));
  notice.hidden = !problem;
  if (problem) notice.scrollIntoView({ block: "nearest" });
});

restoreDrafts();
for (const video of document.querySelectorAll("[data-video]")) play(video, video.dataset.video, 150);
for (const button of document.querySelectorAll("[data-print]")) button.onclick = () => print();
// The preview below the questions was made for the earlier answers, and would apply those.
for (const form of document.querySelectorAll(".questions")) form.onchange = () => form.classList.add("changed");
// This event follows the page's other scripts too.
addEventListener("DOMContentLoaded", () => document.documentElement.classList.add("scripted"));

const contents = (part) => part.outerHTML.replaceAll(/name="csrf_token" value=".*?"/g, "");
const received = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, contents(part)]));
while (received.size) {
  await sleep(2000);
  if (document.hidden) continue;
  const response = await fetch(location.href, { headers }).catch(() => null);
  const text = await response?.text().catch(() => "");
  // The login has ended, or what this page showed has gone. The new page says which.
  if ([401, 404, 503].includes(response?.status)) reloadWithDrafts();
  document.body.classList.toggle("stale", !response?.ok);
  if (!response?.ok) continue;
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const [id, before] of received) {
    const fresh = page.getElementById(id);
    if (!fresh || contents(fresh) === before) continue;
    received.set(id, contents(fresh));
    document.getElementById(id)?.replaceWith(fresh);
    if (fresh.querySelector("[data-reload]")) location.reload();
  }
}
