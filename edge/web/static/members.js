// Shows how far the door's computer has got, for as long as the form is being sent.
import { sleep } from "./video.js";

const box = document.querySelector("[data-import]");
const [text, bar] = box.children;
const form = box.previousElementSibling;

function show({ done, total, noun }) {
  text.textContent = total ? `Working: ${done} of ${total} ${noun}.` : "Working. Please keep this page open.";
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
}

new MutationObserver(async () => {
  show({});
  box.hidden = !form.inert;
  box.scrollIntoView({ block: "nearest" });
  while (form.inert) {
    const asking = fetch(box.dataset.import, { headers: { "X-Script": "1" } });
    show(await asking.then((response) => response.json()).catch(() => ({})));
    await sleep(300);
  }
}).observe(form, { attributeFilter: ["inert"] });
