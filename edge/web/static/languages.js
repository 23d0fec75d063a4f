// Puts the screen into the language that a visitor chooses, and back into the first for the next.
const languages = JSON.parse(document.getElementById("languages").textContent);
const [choice, openers] = [document.getElementById("choice"), document.querySelectorAll(".language")];
const IDLE_MS = 45_000;
const CHOOSING_MS = 15_000;
const DOUBLE_TAP_MS = 300; // so that its second tap meets no key under the list
let current = languages[0];
let idle, closing;
let values = {};

// The values fill the gaps in the sentences, such as %(number)s.
export function translate(fresh = values) {
  values = fresh;
  for (const part of document.querySelectorAll("[data-say]")) {
    const sentence = current.translations[part.dataset.say] ?? part.dataset.say;
    const text = sentence.replace(/%\((\w+)\)s/g, (_, name) => values[name]);
    if (part.textContent !== text) part.textContent = text;
  }
}

export function use(language = languages[0]) {
  current = language;
  Object.assign(document.documentElement, { lang: language.code, dir: language.direction });
  for (const opener of openers) opener.querySelector("span").replaceChildren(language.name);
  document.getElementById("notice")?.replaceChildren(language.notice);
  translate();
  keepLanguage();
}

export function keepLanguage() {
  clearTimeout(idle);
  if (current !== languages[0]) idle = setTimeout(use, IDLE_MS);
}

export function offerLanguages(open = choice.hidden) {
  clearTimeout(closing);
  choice.hidden = !open;
  for (const opener of openers) opener.setAttribute("aria-expanded", open);
  if (open) closing = setTimeout(offerLanguages, CHOOSING_MS, false);
}

export function choose(code) {
  use(languages.find((language) => language.code === code));
  clearTimeout(closing);
  closing = setTimeout(offerLanguages, DOUBLE_TAP_MS, false);
}
