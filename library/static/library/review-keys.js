// Keys that are pressed while the desk waits for the server are kept, and then pressed again in their order.

import { belongsToInputMethod } from "./topic-picker.js";

const kept = [];
let waiting = 0;

export const isWaiting = () => waiting > 0;

/** Does something now, or in its turn after the wait. */
export const inOrder = (act) => (waiting ? kept.push(act) : act());

/** `step` is a promise of whether it succeeded. If not, the kept keys were meant for another document, and go. */
export async function keepKeysDuring(step) {
  waiting += 1;
  if (!(await step)) kept.length = 0;
  waiting -= 1;
  while (!waiting && kept.length) kept.shift()();
}

function pressAgain(event) {
  const isUnused = document.activeElement.dispatchEvent(new KeyboardEvent("keydown", event));
  // A browser types nothing for a key that a script pressed.
  const box = document.activeElement;
  if (!isUnused || !box.matches("[role=combobox]")) return;
  if (event.key === "Backspace") box.value = box.value.slice(0, -1);
  else if (event.key.length === 1) box.value += event.key;
  else return;
  box.dispatchEvent(new Event("input"));
}

export const isCommand = (event) =>
  (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

addEventListener(
  "keydown",
  (event) => {
    const ours = event.shiftKey ? /^(.|Enter|Backspace|Arrow.+)$/u : /^(.|Enter|Backspace|ArrowLeft|ArrowRight)$/u;
    const isOurs = isCommand(event) ? event.key === "z" : ours.test(event.key);
    if (!waiting || !isOurs || belongsToInputMethod(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const { key, code, shiftKey } = event;
    const again = { key, code, shiftKey, ctrlKey: isCommand(event), bubbles: true, cancelable: true };
    if (!event.repeat) kept.push(() => pressAgain(again));
  },
  { capture: true },
);
