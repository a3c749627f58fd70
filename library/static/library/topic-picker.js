// The combobox of parts/topic_picker.html. On every page, a pick means "this topic and no other", and Shift or the +
// adds a further one. Only among subjects does every pick add. What was typed is never passed over: it is used if it
// names a topic, or else asked about. → or the › lists the topics around one, and ← goes back.
//
// Its element sends "topics" when the choice changes, "picked" when a pick completes it, "added" when one does not,
// and "waits" when a pick has to wait for the server, with a promise of whether the pick was made.

import { fill, get, post } from "./requests.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Safari ends a composition before it sends the key that ended it, which then shows only in the key's code. */
export const belongsToInputMethod = (event) => event.isComposing || event.keyCode === 229;

class Picker {
  options = [];
  active = -1;
  lookup = null; // the latest text that was looked up, and the server's answer to come
  waiting = null; // the pick that is under way, and how to give it up
  composing = false;
  trail = []; // the lists that were left by walking, the latest last

  constructor(root) {
    this.root = root;
    this.words = root.dataset;
    this.single = "single" in root.dataset;
    this.adds = "adds" in root.dataset;
    this.input = root.querySelector("[role=combobox]");
    this.list = root.querySelector("[role=listbox]");
    this.status = root.querySelector("[role=status]");
    this.ownButton = root.parentElement.querySelector(":scope > [data-saves-picker]");
    this.start(JSON.parse(root.dataset.chosen));
    this.input.addEventListener("input", () => this.search());
    this.input.addEventListener("click", () => this.search());
    this.input.addEventListener("blur", () => this.offer([]));
    this.input.addEventListener("change", (event) => event.stopPropagation()); // typing is not yet a choice
    this.input.addEventListener("compositionstart", () => (this.composing = true));
    this.input.addEventListener("compositionend", () => (this.composing = false));
    this.input.addEventListener("keydown", (event) => this.key(event));
    // Not on click, which would take the focus from the input and so close the list first.
    this.list.addEventListener("mousedown", (event) => {
      event.preventDefault();
      const option = this.options[[...this.list.children].indexOf(event.target.closest("li"))];
      if (!option || event.detail > 1) return;
      if (event.target.matches(".cm-walk")) this.walk(option.id);
      else this.wait(() => this.pick(option, event.shiftKey || event.target.matches(".cm-plus")));
    });
    // The second half of a double click on Save must neither answer the question that the first raised, nor close it.
    addEventListener("mousedown", (event) => {
      if (event.detail > 1 && this.status.textContent && event.target !== this.input) event.preventDefault();
    });
    if (this.input.form) this.guard(this.input.form);
  }

  get typed() {
    return this.input.value.trim();
  }

  /** Holds the form back until what was typed is settled. */
  guard(form) {
    let held = false;
    form.addEventListener("submit", async (event) => {
      if (!this.typed && !this.waiting) return;
      event.preventDefault();
      if (held || this.composing) return;
      held = true;
      // Later, since a form cannot be sent from within its own submit event.
      if (await this.settle()) setTimeout(() => form.requestSubmit(event.submitter));
      held = false;
    });
    form.addEventListener("formdata", ({ formData }) => this.typed || formData.delete(this.input.name));
    this.isFilter = "submitOnTopic" in form.dataset;
    if (this.isFilter) this.root.addEventListener("topics", () => form.requestSubmit());
  }

  /** With the topics that the page proposes. */
  start(topics) {
    this.choose(topics);
    this.touched = false;
  }

  choose(topics) {
    this.chosen = topics;
    this.touched = true;
    const chips = topics.map((topic) => {
      const remove = element("button", { type: "button", ariaLabel: fill(this.words.remove, topic) }, "×");
      remove.addEventListener("click", () => {
        this.toggle(topic);
        if (this.input.form) this.input.focus(); // at the desk, digits must go on picking
      });
      const field = element("input", { type: "hidden", name: this.words.name, value: topic.id });
      return element("span", { className: "cm-chip cm-topic" }, topic.name, field, remove);
    });
    this.root.querySelector("[data-chips]").replaceChildren(...chips);
    this.root.dispatchEvent(new Event("topics"));
  }

  has = (topic) => this.chosen.some(({ id }) => id === topic.id);

  toggle(topic) {
    this.choose(this.has(topic) ? this.chosen.filter(({ id }) => id !== topic.id) : [...this.chosen, topic]);
  }

  clear() {
    this.input.value = this.status.textContent = "";
    this.lookup = null;
    this.offer([]);
  }

  /** Looks up what is typed, and lists the answer unless more was typed meanwhile. */
  search() {
    if (this.waiting) return;
    const lookup = { text: this.input.value, answer: get(this.words.picker, { q: this.input.value }) };
    this.lookup = lookup;
    this.highlight(-1);
    lookup.answer.then(
      (found) => {
        if (this.lookup !== lookup || document.activeElement !== this.input) return;
        this.offer(this.optionsIn(found));
        // A slip of the finger must neither make a topic nor, with nothing typed, pick the first of all.
        this.highlight(found.topics.length && this.typed && !found.unsure ? 0 : -1);
        this.status.textContent = this.options.length ? "" : this.words.none;
      },
      (refusal) => this.lookup === lookup && this.fail(refusal),
    );
  }

  /** Lists a topic with its broader, related and narrower ones. */
  walk(id) {
    if (this.waiting) return;
    const lookup = { answer: get(this.words.picker, { around: id }) };
    this.lookup = lookup;
    this.input.focus();
    lookup.answer.then(
      ({ topics }) => {
        if (this.lookup !== lookup || document.activeElement !== this.input) return;
        this.offer(topics, [...this.trail, { options: this.options, active: this.active }]);
        this.list.scrollIntoView({ block: "nearest" });
        this.highlight(0, true);
      },
      (refusal) => this.lookup === lookup && this.fail(refusal),
    );
  }

  walkBack() {
    const { options, active } = this.trail.at(-1);
    this.lookup = null;
    this.offer(options, this.trail.slice(0, -1));
    this.highlight(active, true);
  }

  optionsIn({ topics, new: name }) {
    return this.words.add && name ? [...topics, { name: fill(this.words.add, { name }), toAdd: name }] : topics;
  }

  fail(refusal) {
    this.lookup = null;
    this.offer([]);
    this.status.textContent = refusal.message;
  }

  offer(options, trail = []) {
    this.options = options;
    this.trail = trail;
    const button = (className, title, sign) => element("span", { className, title, ariaHidden: "true" }, sign);
    const items = options.map(({ name, place, note, walks, heading }, index) => {
      const isCentre = trail.length && !index;
      const item = element(
        "li",
        { role: "option", id: `${this.list.id}-${index}`, className: isCentre ? "cm-centre" : "" },
        element(
          "span",
          {},
          name,
          place && !heading ? element("small", {}, place) : "",
          note ? element("small", { className: "cm-note", title: note }, note) : "",
        ),
        walks && !isCentre ? button("cm-walk", this.words.walk, "›") : "",
        this.single || this.adds ? "" : button("cm-plus", this.words.further, "+"),
      );
      if (heading && heading !== options[index - 1].heading) item.dataset.heading = heading;
      return item;
    });
    this.list.replaceChildren(...items);
    this.list.hidden = !items.length;
    this.input.ariaExpanded = items.length > 0;
    this.highlight(-1);
  }

  highlight(index, byArrow = false) {
    this.active = index;
    this.byArrow = byArrow;
    const items = [...this.list.children];
    items.forEach((item, place) => (item.ariaSelected = place === index));
    if (items[index]) this.input.setAttribute("aria-activedescendant", items[index].id);
    else this.input.removeAttribute("aria-activedescendant");
    items[index]?.scrollIntoView({ block: "nearest" });
  }

  key(event) {
    if (belongsToInputMethod(event)) return;
    const { key, shiftKey } = event;
    const count = this.options.length;
    const option = this.options[this.active];
    if (key === "Escape") {
      this.waiting?.giveUp();
      this.clear();
    } else if (key === "Enter" && event.repeat) {
      event.preventDefault(); // a key held down must not answer a question
    } else if (this.waiting) {
      return;
    } else if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      if (!count) this.search();
      else if (key === "ArrowDown") this.highlight((this.active + 1) % count, true);
      else this.highlight((Math.max(this.active, 0) + count - 1) % count, true);
    } else if (key === "ArrowRight" && option && !shiftKey && this.input.selectionStart === this.input.value.length) {
      event.preventDefault();
      if (option.walks && !(this.trail.length && !this.active)) this.walk(option.id);
    } else if (key === "ArrowLeft" && this.trail.length && !shiftKey) {
      event.preventDefault();
      this.walkBack();
    } else if (key === "Enter" && (option || this.typed)) {
      event.preventDefault();
      this.wait(() => (option ? this.pick(option, shiftKey) : this.pickFirst(shiftKey)));
    } else if (key === "Enter" && this.ownButton) {
      event.preventDefault(); // the browser would press the form's first button, which is another picker's
      this.ownButton.click();
    } else if (key === "Tab" && this.byArrow) {
      // Leaving must not lose what the arrows chose, so it is put in the box as if typed.
      this.input.value = option.toAdd ?? option.plain;
    }
    if (key === "Tab" && this.isFilter && this.typed) this.input.form.requestSubmit();
  }

  /** Runs one pick at a time. The box takes no typing meanwhile, since the pick is of what stands in it. */
  wait(pick) {
    if (this.waiting) return this.waiting.made;
    const { promise: made, resolve } = deferred();
    const end = (wasMade) => {
      if (this.waiting?.made !== made) return;
      this.waiting = null;
      this.input.readOnly = false;
      resolve(wasMade);
    };
    const waiting = (this.waiting = { made, giveUp: () => end(false) });
    this.input.readOnly = true;
    this.root.dispatchEvent(new CustomEvent("waits", { detail: made }));
    pick().then(end, (refusal) => {
      if (this.waiting === waiting) this.fail(refusal);
      end(false);
    });
    return made;
  }

  /** The server's answer, unless the pick is given up before it comes. */
  async answerTo(request) {
    const { waiting } = this;
    const answer = await request;
    return this.waiting === waiting ? answer : null;
  }

  found() {
    const { lookup, input } = this;
    this.lookup = null; // so that `search` does not list its answer over a question
    return this.answerTo(lookup?.text === input.value ? lookup.answer : get(this.words.picker, { q: input.value }));
  }

  /** Enter, with nothing highlighted. It means the same before the list has come as after. */
  async pickFirst(further) {
    const found = await this.found();
    if (!found) return false;
    return found.topics.length && !found.unsure ? this.pick(found.topics[0], further) : this.ask(found);
  }

  /** Before saving: only a whole name is used without asking, and only if it replaces no choice worth keeping. */
  settle() {
    return this.wait(async () => {
      const found = await this.found();
      if (!found) return false;
      if (found.new || found.unsure) return this.ask(found);
      const [topic] = found.topics;
      if (this.adds) return this.pick(topic, true, "picked");
      const replacesOthers = this.chosen.some(({ id }) => id !== topic.id);
      const mayBeFurther = !this.single && replacesOthers && (this.touched || this.chosen.length > 1);
      return mayBeFurther ? this.ask(found, this.words.askFurther) : this.pick(topic, false);
    });
  }

  ask(found, question = this.words.askWhich) {
    const options = this.optionsIn(found);
    const isNew = options.at(-1)?.toAdd && (found.unsure || !found.topics.length);
    this.input.focus();
    this.offer(options);
    this.highlight(isNew ? options.length - 1 : options.length ? 0 : -1);
    const asked = isNew ? this.words.askNew : options.length ? question : this.words.askOther;
    this.status.textContent = fill(asked, { name: this.typed });
    return false;
  }

  async pick(option, further, told = "added") {
    const topic = option.toAdd ? await this.answerTo(post(this.words.picker, { name: option.toAdd })) : option;
    if (!topic) return false;
    this.clear();
    if (this.adds) {
      if (!this.has(topic)) this.toggle(topic);
      this.root.dispatchEvent(new Event(told));
    } else if (this.single || !further) {
      this.choose([topic]);
      this.root.dispatchEvent(new Event("picked"));
    } else if (!this.has(topic)) this.toggle(topic);
    return true;
  }
}

function deferred() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}

export const pickers = [...document.querySelectorAll("[data-picker]")].map((root) => new Picker(root));
