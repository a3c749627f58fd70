// Keeps a list's ticks while its pages are turned. Another list starts with none, so nothing unseen is edited.

const MOST = 400; // their ids travel in an address
const form = document.getElementById("ticked");
const list = form.elements.list.value;
const boxes = [...document.getElementsByName("documents")];
const elsewhere = Object.assign(document.createElement("input"), { type: "hidden", name: "documents" });
form.append(elsewhere);
let ticked;

function show() {
  sessionStorage.setItem("ticks", JSON.stringify({ list, ids: [...ticked] }));
  for (const box of boxes) box.checked = ticked.has(box.value);
  elsewhere.value = [...ticked].filter((id) => !boxes.some((box) => box.value === id)).join();
  form.querySelector("[data-check-all]").checked = boxes.length > 0 && boxes.every((box) => box.checked);
  form.querySelector("[data-ticks]").textContent = ticked.size ? `(${ticked.size})` : "";
  form.querySelector("[data-edit-ticked]").disabled = !ticked.size;
  form.querySelector("[data-untick]").hidden = !ticked.size;
}

function recall() {
  const kept = JSON.parse(sessionStorage.getItem("ticks"));
  ticked = new Set(kept?.list === list ? kept.ids : []);
  show();
}

// On the window, after shell.js has ticked a whole page.
addEventListener("change", ({ target }) => {
  if (target.form !== form) return;
  for (const box of boxes) if (!box.checked) ticked.delete(box.value);
  const added = boxes.filter((box) => box.checked && !ticked.has(box.value));
  if (ticked.size + added.length > MOST) alert(form.dataset.tooMany);
  else for (const box of added) ticked.add(box.value);
  show();
});
form.querySelector("[data-untick]").addEventListener("click", () => {
  ticked.clear();
  show();
});
addEventListener("pageshow", recall);
recall();
