// The upload page: sends each file by itself, then follows it until it is filed.

import { fill, get, headers, read } from "./requests.js";

const AT_ONCE = 3;
const FOLLOWED = 100; // files in one request for their progress
const REMEMBERED = 200;

const form = document.getElementById("upload");
const input = form.querySelector("[type=file]");
const section = document.getElementById("uploads");
const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

let rows = [];
const unsent = [];
let sending = 0;

function addRow(name, fields = {}) {
  const item = copyOf("upload-row");
  const row = { name, item, state: item.querySelector("[data-state]"), ...fields };
  item.querySelector("[data-name]").textContent = name;
  item.querySelector("[data-note]").textContent = row.note ?? "";
  section.querySelector("ul").append(item);
  rows.push(row);
  return row;
}

function changed() {
  section.hidden = !rows.length;
  const failed = rows.filter((row) => row.failed).length;
  const counts = { done: rows.filter((row) => row.done).length - failed, failed, total: rows.length };
  const sentence = failed ? form.dataset.countWithFailures : form.dataset.count;
  section.querySelector("[role=status]").textContent = fill(sentence, counts);
  // So that the list is still here after a look at one of the documents.
  const stored = rows.filter((row) => row.key).slice(-REMEMBERED);
  sessionStorage.uploads = JSON.stringify(stored.map(({ name, key, note }) => ({ name, key, note })));
}

function take(files) {
  if (!form.reportValidity()) return; // half a date would be sent as no embargo
  for (const file of files) unsent.push(addRow(file.name, { file, body: new FormData(form) }));
  changed();
  sendMore();
}

function sendMore() {
  while (sending < AT_ONCE && unsent.length) {
    sending += 1;
    send(unsent.shift()).finally(() => {
      sending -= 1;
      changed();
      sendMore();
    });
  }
}

async function send(row) {
  // fetch cannot report the progress of what it sends.
  const request = new XMLHttpRequest();
  const bar = row.state.querySelector("progress");
  request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / (total || 1)));
  request.open("POST", location.pathname);
  for (const [name, value] of Object.entries(headers())) request.setRequestHeader(name, value);
  row.body.set("file", row.file);
  await new Promise((ended) => {
    request.addEventListener("loadend", ended);
    request.send(row.body);
  });
  try {
    Object.assign(row, read(request.status, request.responseText));
    row.item.querySelector("[data-note]").textContent = row.note ?? "";
    row.state.textContent = form.dataset.filing;
  } catch (refusal) {
    refuse(row, refusal.message);
  }
}

function refuse(row, cause) {
  const notice = copyOf("upload-refused");
  notice.querySelector("[role=alert]").textContent = cause;
  notice.querySelector("button").addEventListener("click", ({ detail }) => {
    if (detail > 1) return; // the second half of a double click, on the row that has moved up
    remove([row]);
    take([row.file]);
  });
  row.state.replaceChildren(notice);
  Object.assign(row, { done: true, failed: true });
}

function remove(gone) {
  for (const row of gone) row.item.remove();
  rows = rows.filter((row) => row.item.isConnected);
  changed();
}

async function follow() {
  const followed = rows.filter((row) => row.key && !row.done).slice(0, FOLLOWED);
  const asked = { document: [], import: [] };
  for (const [kind, id] of followed.map((row) => row.key.split("-"))) asked[kind].push(id);
  const states = followed.length && (await get(form.dataset.progress, asked).catch(() => null));
  if (states) {
    for (const row of followed) {
      const { html, done, failed } = states[row.key] ?? {};
      if (html && html !== row.html) row.state.innerHTML = html;
      Object.assign(row, { html, done, failed });
    }
    remove(followed.filter((row) => !row.html));
  }
  setTimeout(follow, asked.import.length || states === null ? 1500 : 400);
}

/** The files in and below a dropped entry, without the hidden ones that systems leave in folders. */
async function filesOf(entry) {
  if (entry.isFile) return [await new Promise((done, failed) => entry.file(done, failed))];
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise((done, failed) => reader.readEntries(done, failed))).length; ) {
    const wanted = batch.filter(({ name }) => !/^\.|^(thumbs\.db|desktop\.ini)$/i.test(name));
    for (const child of wanted) files.push(...(await filesOf(child)));
  }
  return files;
}

input.addEventListener("change", () => {
  take([...input.files]);
  input.value = "";
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("cm-dragging");
});
addEventListener("dragleave", () => form.classList.remove("cm-dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("cm-dragging");
  for (const item of [...event.dataTransfer.items].filter(({ kind }) => kind === "file")) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) filesOf(entry).then(take, (error) => refuse(addRow(entry.name, { file }), error.message));
    else take([file]);
  }
});
addEventListener("beforeunload", (event) => sending && event.preventDefault());
section.querySelector("[data-clear]").addEventListener("click", () => remove(rows.filter((row) => row.done)));
// Enter on the checkbox would load the page anew, and drop the files that are not yet sent.
form.addEventListener("submit", (event) => event.preventDefault());

for (const { name, ...fields } of JSON.parse(sessionStorage.uploads ?? "[]")) addRow(name, fields);
changed();
follow();
