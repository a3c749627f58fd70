// What every page can ask for with an attribute:
//   data-confirm="question"   on a form or its button: ask before submitting
//   data-submit-on-change     on a field, or on a form for all its fields
//   data-check-all="name"     on a checkbox: ticks every checkbox of that name
//   data-refresh="seconds"    on an element with an id: keep it up to date, until it comes back without the attribute
//   data-reload-when-gone     with data-refresh: load the page anew once it comes back without this element

import { uniqueName } from "./requests.js";

const root = document.documentElement;
const themeSwitch = document.querySelector("[data-theme-switch]");
themeSwitch?.setAttribute("aria-pressed", root.classList.contains("dark"));
themeSwitch?.addEventListener("click", () => {
  const dark = root.classList.toggle("dark");
  localStorage.setItem("theme", dark ? "dark" : "light");
  themeSwitch.setAttribute("aria-pressed", dark);
});

const menuButton = document.querySelector("[data-menu]");
const menuIsOpen = () => root.classList.contains("cm-menu-open");
function showMenu(open) {
  root.classList.toggle("cm-menu-open", open);
  menuButton.setAttribute("aria-expanded", open);
  (open ? document.querySelector("#sidebar a") : menuButton).focus();
}
addEventListener("click", ({ target }) => {
  if (target.closest("[data-menu]")) showMenu(!menuIsOpen());
  else if (menuIsOpen() && !target.closest("#sidebar")) showMenu(false);
});
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && menuIsOpen()) showMenu(false);
});

// Forms name the visit that they were sent from, so that the server knows one that is sent again (admin/once.py).
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
const visit = (cameBack && history.state?.visit) || uniqueName();
const changesSomething = (form) => form?.getAttribute("method") === "post";
addEventListener("formdata", ({ target, formData }) => {
  if (!changesSomething(target)) return;
  history.replaceState({ ...history.state, visit }, "");
  formData.set("visit", visit);
});

// Sending a form again would make the browser drop the first answer, with its message and its cookies.
const ANSWER_SECONDS = 15; // after which the librarian may have stopped the loading
let sent = null;
addEventListener("pageshow", () => (sent = null));
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented) return;
  const isRepeat = sent?.form === form && event.timeStamp - sent.at < 1000 * ANSWER_SECONDS;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (isRepeat || (question && !confirm(question))) event.preventDefault();
  else if (changesSomething(form)) sent = { form, at: performance.now() };
});
// The second half of a double click may land on the next page, on a button that nobody has read.
addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && changesSomething(button.form)) event.preventDefault();
});

addEventListener("change", ({ target }) => {
  if (target.dataset.checkAll) {
    for (const box of document.getElementsByName(target.dataset.checkAll)) box.checked = target.checked;
  }
  if (target.closest("[data-submit-on-change]")) target.form.requestSubmit();
});

// Back may bring a page as it was left, with the filter that led away from it over the rows of the earlier one.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[data-submit-on-change], [data-submit-on-topic]")) location.reload();
});

const FOCUSABLE = "a, button, summary, input, select, textarea";
const lastSeen = new Map([...document.querySelectorAll("[data-refresh]")].map((part) => [part.id, part.outerHTML]));

function renew(part, fresh) {
  // A reload would forget a chosen file, or break off its upload.
  const isInUse = sent || [...document.querySelectorAll("[type=file]")].some((input) => input.files.length);
  if (!fresh && "reloadWhenGone" in part.dataset && !isInUse) location.reload();
  if (!fresh || lastSeen.get(part.id) === fresh.outerHTML) return;
  lastSeen.set(part.id, fresh.outerHTML);
  const focused = [...part.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  part.replaceWith(fresh);
  fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

/** Forms differ in their CSRF token at every request, which is no reason to redraw them. */
function withOurToken(page) {
  const ours = document.querySelector("[name=csrfmiddlewaretoken]")?.value;
  for (const token of page.querySelectorAll("[name=csrfmiddlewaretoken]")) token.setAttribute("value", ours);
  return page;
}

function refreshLater() {
  const parts = [...document.querySelectorAll("[data-refresh]")];
  if (!parts.length) return;
  setTimeout(async () => {
    const reply = document.hidden ? null : await fetch(location.href).catch(() => null);
    if (reply?.ok) {
      const page = withOurToken(new DOMParser().parseFromString(await reply.text(), "text/html"));
      for (const part of parts) renew(part, page.getElementById(part.id));
    }
    refreshLater();
  }, 1000 * Math.min(...parts.map((part) => Number(part.dataset.refresh) || 2)));
}
refreshLater();
