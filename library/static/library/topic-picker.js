// The combobox of parts/topic_picker.html. Its element sends "topics" when the choice changes, and "picked" when an
// eager picker is given one topic and no other.

import { fill, get, post } from "./requests.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Picker {
  options = [];
  active = -1;
  searching = Promise.resolve();

  constructor(root) {
    this.root = root;
    this.input = root.querySelector("[role=combobox]");
    this.list = root.querySelector("[role=listbox]");
    this.status = root.querySelector("[role=status]");
    this.choose(JSON.parse(root.dataset.chosen));
    root.addEventListener("topics", () => root.closest("form[data-submit-on-topic]")?.requestSubmit());
    this.input.addEventListener("input", () => this.search());
    this.input.addEventListener("click", () => this.search());
    this.input.addEventListener("blur", () => this.offer([]));
    this.input.addEventListener("keydown", (event) => this.key(event));
    // Not on click, which would take the focus from the input and so close the list first.
    this.list.addEventListener("mousedown", (event) => {
      event.preventDefault();
      const option = this.options[[...this.list.children].indexOf(event.target.closest("li"))];
      this.pick(option, event.shiftKey || event.target.matches(".cm-plus"));
    });
  }

  choose(topics) {
    this.chosen = topics;
    const chips = topics.map((topic) => {
      const remove = element("button", { type: "button", ariaLabel: fill(this.root.dataset.remove, topic) }, "×");
      remove.addEventListener("click", () => {
        this.toggle(topic);
        if (!this.root.dataset.eager) this.input.focus();
      });
      const field = element("input", { type: "hidden", name: this.root.dataset.name, value: topic.id });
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
    this.offer([]);
  }

  search() {
    const typed = this.input.value;
    const isCurrent = () => typed === this.input.value && document.activeElement === this.input;
    this.searching = get(this.root.dataset.picker, { q: typed }).then(
      (found) => {
        if (!isCurrent()) return;
        const { add, none } = this.root.dataset;
        const fresh = add && found.new ? [{ name: fill(add, { name: found.new }), toAdd: found.new }] : [];
        this.offer([...found.topics, ...fresh]);
        // A slip of the finger must neither make a topic nor, with nothing typed, pick the first of all.
        this.highlight(found.topics.length && typed.trim() ? 0 : -1);
        this.status.textContent = found.topics.length || fresh.length ? "" : none;
      },
      (refusal) => {
        this.offer([]);
        this.status.textContent = refusal.message;
      },
    );
  }

  offer(options) {
    this.options = options;
    const { eager } = this.root.dataset;
    const items = options.map(({ name, place }, index) =>
      element(
        "li",
        { role: "option", id: `${this.list.id}-${index}` },
        element("span", {}, name, place ? element("small", {}, place) : ""),
        eager ? element("span", { className: "cm-plus", title: eager, ariaHidden: "true" }, "+") : "",
      ),
    );
    this.list.replaceChildren(...items);
    this.list.hidden = !items.length;
    this.input.ariaExpanded = items.length > 0;
    this.highlight(-1);
  }

  highlight(index) {
    this.active = index;
    const items = [...this.list.children];
    items.forEach((item, place) => (item.ariaSelected = place === index));
    if (items[index]) this.input.setAttribute("aria-activedescendant", items[index].id);
    else this.input.removeAttribute("aria-activedescendant");
    items[index]?.scrollIntoView({ block: "nearest" });
  }

  async key(event) {
    if (event.isComposing) return;
    const count = this.options.length;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (!count) this.search();
      else if (event.key === "ArrowDown") this.highlight((this.active + 1) % count);
      else this.highlight((Math.max(this.active, 0) + count - 1) % count);
    } else if (event.key === "Escape") {
      this.clear();
    } else if (event.key === "Enter" && (this.input.value.trim() || this.active >= 0)) {
      event.preventDefault();
      await this.searching; // a quick typist presses Enter before the last letters' answer is here
      this.pick(this.options[this.active], event.shiftKey);
    }
  }

  async pick(option, further) {
    if (!option) return;
    this.clear();
    const before = this.chosen;
    let topic = option;
    try {
      if (option.toAdd) topic = await post(this.root.dataset.picker, { name: option.toAdd });
    } catch (refusal) {
      this.status.textContent = refusal.message;
      return;
    }
    if (this.chosen !== before) return; // the desk has moved on to another document
    const alone = this.root.dataset.eager && !further;
    if (alone || "single" in this.root.dataset) this.choose([topic]);
    else if (!this.has(topic)) this.toggle(topic);
    if (alone) this.root.dispatchEvent(new Event("picked"));
  }
}

export const pickers = [...document.querySelectorAll("[data-picker]")].map((root) => new Picker(root));
