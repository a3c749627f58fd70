// The proposed topics: a group on the map stands for its card's tick.

for (const node of document.querySelectorAll(".cm-map a")) {
  const box = document.querySelector(`${node.getAttribute("href")} [name=ticked]`);
  const follow = () => node.setAttribute("aria-pressed", box.checked);
  const tick = (event) => {
    event.preventDefault();
    box.click();
  };
  node.setAttribute("role", "button");
  node.addEventListener("click", tick);
  node.addEventListener("keydown", (event) => event.key === " " && tick(event));
  box.addEventListener("change", follow);
  follow();
}

// A name that Classmark made is usually replaced whole, and Enter goes on to the next one.
const names = [...document.querySelectorAll(".cm-proposal [type=text]")];
names.forEach((field, place) => {
  field.addEventListener("focus", () => field.value === field.defaultValue && field.select());
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !names[place + 1]) return;
    event.preventDefault();
    names[place + 1].focus();
  });
});

let leaving = false;
addEventListener("submit", (event) => (leaving ||= !event.defaultPrevented));
addEventListener("beforeunload", (event) => {
  if (!leaving && names.some((field) => field.value !== field.defaultValue)) event.preventDefault();
});
