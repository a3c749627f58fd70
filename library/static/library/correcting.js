// Correcting a document's description without leaving the review desk. A save is announced as "corrected".

import { get, post } from "./requests.js";

const panel = document.getElementById("correcting");
const form = panel.querySelector("form");
const deciding = document.querySelector(".cm-deciding");
const slot = (name) => panel.querySelector(`[data-slot=${name}]`);
let address;
let busy = false;

async function ask(request) {
  if (busy) return;
  busy = true;
  slot("trouble").hidden = true;
  try {
    const reply = await request();
    if (reply.form) return lay(reply.form);
    panel.close();
    show(reply);
    dispatchEvent(new CustomEvent("corrected", { detail: reply }));
  } catch (refusal) {
    Object.assign(slot("trouble"), { textContent: refusal.message, hidden: false });
  } finally {
    busy = false;
  }
}

function lay(fields) {
  slot("fields").innerHTML = fields;
  (form.querySelector("[aria-invalid]") ?? form.querySelector("textarea")).focus();
}

/** Only if its document is still the one on the desk. */
function show({ title, byline, abstract }) {
  const card = document.querySelector(`[data-correct="${address}"]`)?.closest("article");
  if (!card) return;
  card.querySelector(".cm-title").textContent = title;
  card.querySelector("[data-byline]").innerHTML = byline;
  card.querySelector(".cm-abstract")?.remove();
  const paragraph = Object.assign(document.createElement("p"), { className: "cm-abstract", textContent: abstract });
  if (abstract) card.querySelector(".cm-prose").prepend(paragraph);
}

function open(button) {
  if (busy || panel.open || !button) return;
  address = button.dataset.correct;
  slot("fields").replaceChildren();
  panel.show(); // not modal, so that the text and the original can still be scrolled and copied from
  deciding.inert = true;
  ask(() => get(address));
}

addEventListener("click", ({ target }) => open(target.closest("[data-correct]")));
addEventListener("keydown", ({ key }) => key === "F2" && open(document.querySelector("[data-correct]")));
panel.querySelector("[data-cancel]").addEventListener("click", () => panel.close());
panel.addEventListener("close", () => {
  deciding.inert = false;
  // Enter must accept the document again, not press the button that opened the panel.
  document.querySelector(".cm-prose")?.focus({ preventScroll: true, focusVisible: false });
});
addEventListener(
  "keydown",
  (event) => {
    if (!panel.open) return;
    event.stopPropagation(); // the desk would take a digit or Enter for a decision
    if (event.key === "Escape" && !event.isComposing) panel.close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  },
  { capture: true },
);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.elements.revision) ask(() => post(address, Object.fromEntries(new FormData(form))));
});
