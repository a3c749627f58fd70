// A chosen folder is sent as one ZIP file, so that its folder names arrive and it is stored in one piece.

import { zipOf, fitsInZip } from "./zip.js";

const form = document.getElementById("new-import");
const file = form.elements.file;
const folder = document.getElementById("folder");
const status = document.getElementById("sending");
const lock = (locked) => form.querySelectorAll("button").forEach((button) => (button.disabled = locked));

file.addEventListener("change", () => (folder.value = ""));

folder.addEventListener("change", async () => {
  const files = [...folder.files];
  file.value = "";
  status.textContent = fitsInZip(files) ? "" : form.dataset.tooLarge;
  if (!files.length || !fitsInZip(files)) return;
  lock(true);
  status.textContent = form.dataset.packing;
  try {
    const chosen = new DataTransfer();
    chosen.items.add(new File(await zipOf(files), `${files[0].webkitRelativePath.split("/")[0]}.zip`));
    file.files = chosen.files;
    status.textContent = "";
  } catch {
    status.textContent = form.dataset.unreadable;
  }
  lock(false);
});

form.addEventListener("submit", () => {
  status.textContent = form.dataset.sending;
  // Later, since a disabled button's name would not be sent.
  setTimeout(() => lock(true));
});

addEventListener("pageshow", () => {
  status.textContent = "";
  lock(false);
});
