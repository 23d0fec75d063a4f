// What was typed and not sent outlives a page that the console replaces, in this tab alone.
const KEY = "drafts";
const NOT_KEPT = ["password", "file", "hidden"];

const fields = (form) => [...form.querySelectorAll("input, select, textarea")];
const isTick = (field) => ["checkbox", "radio"].includes(field.type);
// Forms that share an action need an id each. Any that cannot be told apart keep no draft.
const keyOf = (form) => `${form.getAttribute("action") ?? location.pathname}#${form.getAttribute("id") ?? ""}`;
const isAlone = (form, _, all) => all.filter((other) => keyOf(other) === keyOf(form)).length === 1;
const forms = () => [...document.forms].filter(isAlone);
const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
const stateOf = (field) => (isTick(field) ? field.checked : field.value);

function isChanged(field) {
  if (isTick(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

export function keepDrafts(except) {
  const drafts = {};
  for (const form of forms().filter((form) => form !== except)) {
    const changed = fields(form).filter(isChanged);
    const kept = changed.filter((field) => !NOT_KEPT.includes(field.type));
    if (changed.length) drafts[keyOf(form)] = Object.fromEntries(kept.map((field) => [nameOf(field), stateOf(field)]));
  }
  // The login page passes on the drafts of the page that led to it.
  if ("login" in document.body.dataset) sessionStorage.setItem(KEY, JSON.stringify(drafts));
}

export const dropDrafts = () => sessionStorage.removeItem(KEY);

export function restoreDrafts() {
  if (!("login" in document.body.dataset)) return;
  const drafts = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  dropDrafts();
  for (const form of forms()) {
    const draft = drafts[keyOf(form)];
    if (!draft) continue;
    for (const field of fields(form).filter((field) => nameOf(field) in draft)) {
      field[isTick(field) ? "checked" : "value"] = draft[nameOf(field)];
      field.closest("details")?.setAttribute("open", "");
    }
    if (form.method !== "post") continue;
    const note = Object.assign(document.createElement("p"), { className: "notice warning unsaved" });
    const lost = form.querySelector("[type=file], [type=password]");
    note.textContent = `This form has not been sent yet.${lost ? " Any file or password must be entered again." : ""}`;
    form.append(note);
  }
}
