// The button gives a count only while the form shows the filters that were counted.

const form = document.getElementById("export");
const label = form.querySelector("[data-uncounted]");

form.querySelector("[data-filters]").addEventListener("input", () => {
  label.textContent = label.dataset.uncounted;
  label.closest("button").disabled = false;
});
