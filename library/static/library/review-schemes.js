// The schemes of the document on the desk: which one is open, and which of them accepting would confirm.

import { pickers } from "./topic-picker.js";

const desk = document.getElementById("desk");

class Section {
  constructor(root) {
    this.root = root;
    this.id = root.dataset.scheme;
    this.name = root.dataset.name;
    this.head = root.querySelector(".cm-scheme-head");
    this.picker = pickers.find((picker) => root.contains(picker.root));
    this.picker?.root.addEventListener("topics", () => {
      this.left = false;
      this.draw();
    });
  }

  slot = (name) => this.root.querySelector(`[data-slot=${name}]`);

  lay(parts) {
    const part = (name) => parts.querySelector(`[data-part=${name}][data-scheme="${this.id}"]`);
    this.data = { ...part("options")?.dataset };
    this.queued = "queued" in this.data; // it brought the document here
    this.waits = "waits" in this.data;
    this.ofSubjects = "subjects" in this.data; // a key ticks a topic, instead of settling the scheme
    if (this.picker) this.picker.adds = this.ofSubjects;
    this.root.classList.toggle("cm-subjects", this.ofSubjects);
    this.done = this.left = this.opened = false;
    this.why = [...(part("why")?.children ?? [])];
    this.slot("options").replaceChildren(...(part("options")?.children ?? []));
    this.slot("options").scrollTop = 0;
    this.picker?.clear();
    this.picker?.start(JSON.parse(this.data.chosen ?? "[]"));
    this.draw();
  }

  /**
   * What accepting confirms. What is filed already is confirmed only if the librarian chose it. Subjects that she
   * neither came for nor opened stay waiting: as her label, a model's guesses would count as proof of themselves.
   */
  get topics() {
    const isOffered = this.waits && (this.queued || this.opened || !this.ofSubjects);
    return this.picker && !this.left && (isOffered || this.picker.touched) ? this.picker.chosen : [];
  }

  leave() {
    this.picker.clear();
    this.picker.start(JSON.parse(this.data.chosen ?? "[]"));
    this.left = true;
    this.draw();
  }

  draw() {
    if (!this.picker) return;
    const { chosen, touched } = this.picker;
    const shown = this.left && this.waits ? [] : chosen;
    for (const box of this.slot("options").querySelectorAll("input")) {
      box.checked = shown.some(({ id }) => id === Number(box.parentElement.dataset.id));
    }
    for (const button of this.why.flatMap((card) => [...card.querySelectorAll("[data-take]")])) {
      button.ariaPressed = shown.some(({ id }) => id === Number(button.dataset.id));
    }
    if (!this.head) return;
    const isLeft = this.left || (touched && !chosen.length);
    this.slot("state").textContent = isLeft ? desk.dataset.left : touched ? desk.dataset.yours : this.data.state;
    this.slot("chosen").textContent = shown.map(({ name }) => name).join(", ");
    this.root.classList.toggle("cm-accepted", this.topics.length > 0);
  }
}

export const sections = [...desk.querySelectorAll(".cm-scheme")].map((root) => new Section(root));
export let current = sections[0];
const first = () => sections.find(({ queued }) => queued) ?? sections[0];

/** The arrow keys and Space then scroll the text, and a screen reader starts at it. */
export const focusText = () => desk.querySelector(".cm-prose")?.focus({ preventScroll: true, focusVisible: false });

export function open(section) {
  current = section;
  section.opened = true;
  section.draw();
  for (const { root, head } of sections) {
    root.querySelector(".cm-scheme-body").hidden = root !== section.root;
    if (head) head.ariaExpanded = root === section.root;
  }
  desk.querySelector("[data-slot=why]").replaceChildren(...section.why);
  desk.classList.toggle("cm-at-subjects", section.ofSubjects);
  desk.classList.toggle("cm-unmarked", section !== first()); // the marks in the text are the first one's evidence
  document.getElementById("open-scheme").textContent = section.head?.innerText ?? "";
  focusText();
}

export function laySections(parts) {
  for (const section of sections) section.lay(parts);
  open(first());
  sections[0].head?.scrollIntoView({ block: "nearest" }); // typing in a box further down may have scrolled it away
}

/** From the open one onwards, and round to it again. */
function following() {
  const place = sections.indexOf(current) + 1;
  return [...sections.slice(place), ...sections.slice(0, place)];
}

export const openNeighbour = (forwards) => open(following().at(forwards ? 0 : -2) ?? current);

/** Is done with the open one, and opens the next that waits. Returns whether there was one. */
export function openNext() {
  current.done = true;
  const next = following().find(({ waits, done }) => waits && !done);
  if (next) open(next);
  return Boolean(next);
}
