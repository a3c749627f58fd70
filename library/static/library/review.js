// The review desk. A decision shows the next document at once; requests follow one after another, in order.

import { fill, post, uniqueName } from "./requests.js";
import { inOrder, isCommand, isWaiting, keepKeysDuring } from "./review-keys.js";
import { current, focusText, laySections, open, openNeighbour, openNext, sections } from "./review-schemes.js";
import { belongsToInputMethod, element } from "./topic-picker.js";

const RENEW_SECONDS = 45; // well within the time that a hold lasts
const LOOK_SECONDS = 5; // for new documents, while the desk is empty
const AWAY_SECONDS = 20 * 60; // after this long without a key or a click, holds are left to run out

const desk = document.getElementById("desk");
const words = desk.dataset;
const seat = uniqueName(); // each tab holds documents of its own
const asked = new URLSearchParams(location.search);
const skippedKey = `skipped ${asked.get("queue") ?? "review"} ${asked.get("scheme") ?? ""}`;

let atHand = []; // the first is on the desk
let shown = null;
let skipped = JSON.parse(sessionStorage[skippedKey] ?? "[]");
let counts = null; // from the last answer that no decision has overtaken
let unsaved = 0;
let requests = Promise.resolve();
let lastAsked = 0;
let lastTouched = Date.now();
const steps = []; // what can be undone, the latest last
const deciding = new Set();

const ask = (name, fields) => post(words[name] + location.search, { ...fields, seat }, { keepalive: name !== "next" });
const inTurn = (request) => (requests = requests.then(request).catch((refusal) => trouble(refusal.message)));
const ids = (cards) => cards.map(({ id }) => id).join();

/** Shows a notice, and returns it. */
function trouble(message, card, tryAgain) {
  const troubles = document.getElementById("troubles");
  const link = card ? element("a", { href: card.url, target: "_blank" }, card.title) : "";
  const text = element("p", {}, ...(card ? [`${words.unsaved} `, link, ". "] : []), message);
  [...troubles.children].find((other) => other.firstChild.textContent === text.textContent)?.remove();
  const notice = element("div", { className: "cm-notice cm-bad cm-line" }, text);
  const button = (label, act) => {
    const made = element("button", { type: "button", className: "cm-button cm-small" }, label);
    made.addEventListener("click", () => {
      notice.remove();
      act?.();
    });
    return made;
  };
  notice.append(element("div", { className: "cm-row" }, tryAgain ? button(words.again, tryAgain) : "", button(words.close)));
  troubles.append(notice);
  return notice;
}

let toastTimer;
function say(sentence) {
  const toast = document.getElementById("last-step");
  toast.textContent = sentence;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 5000);
}

function draw() {
  const [card = null] = atHand;
  const idle = !card && counts;
  const when = {
    busy: card,
    idle,
    skipped: idle && counts.skipped,
    elsewhere: idle && !counts.skipped && counts.waiting,
    nothing: idle && !counts.skipped && !counts.waiting,
  };
  for (const part of desk.querySelectorAll("[data-when]")) part.hidden = !when[part.dataset.when];
  for (const button of desk.querySelectorAll("[data-do=undo]")) button.disabled = !steps.length;
  desk.ariaBusy = Boolean(unsaved || !counts);
  sessionStorage[skippedKey] = JSON.stringify(skipped);
  if (card !== shown) lay(card);
}

function lay(card) {
  shown = card;
  const parts = element("template", { innerHTML: card?.html ?? "" }).content;
  desk.querySelector("[data-slot=reading]").replaceChildren(...(parts.querySelector("[data-part=reading]")?.children ?? []));
  laySections(parts);
}

function refill() {
  lastAsked = Date.now();
  inTurn(async () => {
    if (unsaved) return; // the last of those decisions asks again
    const reply = await ask("next", { at_hand: ids(atHand), passed: skipped.join() });
    const known = new Set([...atHand.map(({ id }) => id), ...skipped, ...deciding]);
    // The document on the desk is never swapped under the librarian's hands.
    if (shown && reply.lost.includes(shown.id) && !shown.warned) {
      shown.warned = true;
      trouble(fill(words.taken, shown));
    }
    atHand = atHand.filter((card) => card === shown || !reply.lost.includes(card.id));
    atHand.push(...reply.cards.filter(({ id }) => !known.has(id)));
    counts = unsaved ? null : reply;
    document.querySelector("#queues [aria-current] .cm-badge").textContent = reply.badge;
    for (const tab of document.querySelectorAll("[data-slug]")) {
      tab.lastElementChild.textContent = reply.scheme_badges[tab.dataset.slug];
    }
    draw();
  });
}

/** Runs a request that changes something. The page warns before it is left with any of them unsent. */
function save(request) {
  unsaved += 1;
  counts = null;
  inTurn(() =>
    request().finally(() => {
      unsaved -= 1;
      draw();
    }),
  );
  refill();
  draw();
}

function decide(action, chosen, sentence) {
  const card = atHand.shift();
  // With its name, the server knows a step that it has already taken, though its answer was lost.
  const step = { card, name: uniqueName(), decision: { document: card.id, revision: card.revision, action, ...chosen } };
  steps.push(step);
  say(sentence);
  deliver(step);
}

async function receiptOf(step) {
  try {
    step.receipt ??= (await ask("decide", { ...step.decision, step: step.name })).receipt;
  } catch (refusal) {
    step.refused = refusal.isFinal;
    throw refusal;
  }
  for (const { card, notice } of steps) if (card.id === step.card.id) notice?.remove();
  return step.receipt;
}

function deliver(step) {
  const { card } = step;
  deciding.add(card.id);
  atHand = atHand.filter(({ id }) => id !== card.id); // after a failure, it may have been handed out anew
  save(async () => {
    try {
      await receiptOf(step);
    } catch (refusal) {
      say("");
      step.notice = trouble(refusal.message, card, !step.refused && (() => inOrder(() => deliver(step))));
      await ask("leave", { at_hand: card.id }).catch(() => {});
    }
    deciding.delete(card.id);
  });
}

/** One decision for all the document's schemes. */
function file() {
  const settled = sections.filter(({ topics }) => topics.length);
  const queued = sections.filter((section) => section.queued);
  if (queued.length && !queued.some(({ topics, left }) => topics.length || left)) {
    open(queued[0]);
    return say(words.choose);
  }
  if (!settled.length) return sections.length > 1 ? moves.skip() : say(words.choose);
  const names = settled.map(({ topics }) => topics.map(({ name }) => name).join(", ")).join("; ");
  const unsettled = sections.filter(({ waits, topics }) => waits && !topics.length);
  const rest = unsettled.length ? ` ${fill(words.unsettled, { schemes: unsettled.map(({ name }) => name).join(", ") })}` : "";
  // It stays in this queue, and would come straight back.
  if (unsettled.some((section) => section.queued)) skipped.push(shown.id);
  const chosen = Object.fromEntries(settled.map(({ id, topics }) => [`chosen-${id}`, ids(topics)]));
  decide("file", chosen, fill(words.filed, { title: shown.title, topics: names }) + rest);
}

const topicOf = ({ dataset }) => ({ id: Number(dataset.id), name: dataset.name });

function pick(option, further) {
  const { action, done, id } = option.dataset;
  if (action) return decide(action, { chosen: current.data.earlier }, fill(done, shown));
  const topic = topicOf(option);
  if (id && (further || current.ofSubjects)) {
    option.scrollIntoView({ block: "nearest" });
    return current.left ? current.picker.choose([topic]) : current.picker.toggle(topic);
  }
  current.picker.clear();
  if (id) current.picker.choose([topic]);
  else current.leave();
  goOn();
}

/** Gives the document all the subjects of a similar one, beside those that are ticked. */
function takeAll(buttons) {
  const kept = current.left ? [] : current.picker.chosen;
  current.picker.choose([...kept, ...buttons.map(topicOf).filter((topic) => !kept.some(({ id }) => id === topic.id))]);
}

function putBack(cards) {
  atHand = [...cards, ...atHand.filter(({ id }) => !cards.some((card) => card.id === id))];
}

/** Returns whether its document is back on the desk. A step that could not be undone just now stays the latest. */
async function takeBack(step) {
  const { card } = step;
  let cards = [];
  step.notice?.remove();
  try {
    if (step.skip) cards = [card];
    else if (!step.refused) ({ cards } = await ask("undo", { receipt: await receiptOf(step), step: step.name }));
    say(fill(step.refused ? words.neverSaved : words.undone, card));
  } catch (refusal) {
    say("");
    step.notice = trouble(`${fill(words.notUndone, card)} ${refusal.message}`);
    if (!refusal.isFinal) return false;
  }
  steps.splice(steps.indexOf(step), 1);
  current.picker?.waiting?.giveUp(); // a pick by mouse, for the document that now leaves the desk
  skipped = skipped.filter((id) => id !== card.id);
  putBack(cards);
  draw();
  return cards.length > 0;
}

const goOn = () => shown && (openNext() || file());
let afterPick = goOn;

/** Opens another scheme. A name that was typed in this one is settled first, since it must not be passed over. */
async function turn(openAnother) {
  if (!current.picker.typed) return openAnother();
  afterPick = openAnother;
  await current.picker.settle();
  afterPick = goOn;
}

const moves = {
  accept() {
    if (!shown || !current.picker) return;
    if (current.picker.typed) current.picker.settle();
    else file();
  },
  skip() {
    if (!shown) return;
    const card = atHand.shift();
    skipped.push(card.id);
    steps.push({ card, skip: true });
    say(fill(words.skipped, card));
    counts = null;
    refill();
    draw();
  },
  undo() {
    const step = steps.at(-1);
    // Until the document is back, a key would land on the wrong one.
    if (step) keepKeysDuring(new Promise((resolve) => save(() => takeBack(step).then(resolve))));
  },
  again() {
    skipped = [];
    steps.splice(0, steps.length, ...steps.filter((step) => !step.skip));
    refill();
  },
};
const move = (name) => inOrder(moves[name]);

desk.addEventListener("click", ({ target, shiftKey, detail }) => {
  // The second half of a double click would decide on a document that nobody has seen.
  if (detail > 1 && target.closest("[data-digit], [data-take], [data-do=accept]")) return;
  const option = target.closest(".cm-option, [data-take]");
  const opened = sections.find(({ head }) => head?.contains(target));
  const all = target.closest("[data-take-all]");
  // Or Enter would press the same button again, instead of accepting.
  if (detail && current.ofSubjects && (option || all)) focusText();
  if (all && !isWaiting()) takeAll([...all.parentElement.querySelectorAll("[data-take]")]);
  else if (option && target.matches("[data-walk]")) current.picker.walk(Number(option.dataset.id));
  else if (option && !isWaiting() && target.closest("button, input")) pick(option, shiftKey || target.matches("input"));
  else if (opened && !isWaiting()) turn(() => open(opened));
  else if (target.closest("[data-do]")) move(target.closest("[data-do]").dataset.do);
});

for (const { picker } of sections) {
  picker?.root.addEventListener("picked", () => afterPick());
  picker?.root.addEventListener("added", focusText);
  picker?.root.addEventListener("waits", ({ detail }) => keepKeysDuring(detail));
}

addEventListener("keydown", (event) => {
  lastTouched = Date.now();
  const { key, target } = event;
  const { picker } = current;
  const inPicker = target === picker?.input;
  if (inPicker && key === "Escape") focusText();
  if (event.defaultPrevented || target.closest("select, .cm-branch")) return;
  if (inPicker && (target.value || belongsToInputMethod(event))) return;
  // By the key's place, since Shift turns digits into other signs. "/" is Shift and 7 on a Turkish keyboard.
  const digit = /^\d$/.test(key) ? key : key !== "/" && event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1];
  let act;
  if (isCommand(event)) act = key === "z" && !event.altKey && (() => move("undo"));
  else if (key === "ArrowLeft") act = () => move("undo");
  else if (key === "ArrowRight") act = () => move("skip");
  else if (event.shiftKey && current.head && /^Arrow(Up|Down)$/.test(key)) act = () => turn(() => openNeighbour(key === "ArrowDown"));
  else if (key === "Enter" && !target.closest("a, button, summary")) act = () => move("accept");
  else if (digit && !inPicker) {
    const shifted = digit !== key;
    const option = current.root.querySelector(`[data-digit="${shifted && current.ofSubjects ? "+" : ""}${digit}"]`);
    act = () => option && pick(option.parentElement, shifted);
  } else if (picker && shown && !inPicker && /^(\p{L}|\/|Dead|Process)$/u.test(key)) {
    picker.input.focus(); // the letter itself then lands in it
    if (key === "/") event.preventDefault();
  }
  if (!act) return;
  event.preventDefault();
  if (!event.repeat) act(); // a key held down must not file a row of documents unseen
});

// A correction raises the revision that the decision must name.
addEventListener("corrected", ({ detail: { id, before, revision, title } }) => {
  if (shown?.id === id) Object.assign(shown, { title, revision: shown.revision === before ? revision : shown.revision });
});
addEventListener("pointerdown", () => (lastTouched = Date.now()));
addEventListener("beforeunload", (event) => {
  if (unsaved || isWaiting()) event.preventDefault();
  // The next page is asked for before "pagehide", and may be a desk that should get these very documents.
  else document.cookie = `left_seat=${seat}; max-age=3; path=${location.pathname}; samesite=strict`;
});
addEventListener("pagehide", () => atHand.length && ask("leave", { at_hand: ids(atHand) }).catch(() => {}));
setInterval(() => {
  const seconds = (since) => (Date.now() - since) / 1000;
  const due = shown ? seconds(lastAsked) > RENEW_SECONDS : !document.hidden;
  if (due && seconds(lastTouched) < AWAY_SECONDS) refill();
}, 1000 * LOOK_SECONDS);
refill();
