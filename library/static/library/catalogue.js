// The catalogue's one script. Without it, or without TLS, a click on the citation selects it for copying.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = button.dataset.done;
    setTimeout(() => (button.textContent = label), 2000);
  });
}
