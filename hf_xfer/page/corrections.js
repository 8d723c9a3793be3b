// Gradio runs this once for each table, and provides `element` and `server`.
const formOf = (line) => line.querySelector("input[type=text]");
// Changes reach the server in the order in which they were made, and buttons wait for them.
window.savingCorrections ??= Promise.resolve();

async function save(line, form) {
  const [lemma, tags] = [...line.cells].map((cell) => cell.textContent);
  const lost = { saved: false, message: "Not saved: hf-xfer is not running. Start it again." };
  const { saved, message } = (await server.save([lemma, form, tags]).catch(() => lost)) ?? lost;
  const input = formOf(line);
  const tick = line.querySelector("input[type=checkbox]");
  input.ariaInvalid = String(!saved);
  if (saved && !form) input.value = line.dataset.origin === "correction" ? "" : input.defaultValue;
  const isListed = line.dataset.origin === "list";
  tick.checked = saved && (Boolean(form) || isListed);
  tick.disabled = isListed && !form;
  line.classList.toggle("settled", tick.checked);
  const status = element.querySelector("[role=status]");
  const hasProblem = element.querySelector("[aria-invalid=true]");
  status.textContent = saved && hasProblem ? "The forms in a red frame are not saved." : message;
}

element.addEventListener("change", ({ target }) => {
  const line = target.closest("tr");
  const form = target.type === "checkbox" && !target.checked ? "" : formOf(line).value.trim();
  window.savingCorrections = window.savingCorrections.then(() => save(line, form));
});

// Typing replaces a form, as in a spreadsheet. A second click places the cursor.
element.addEventListener("mousedown", (event) => {
  if (event.target.type === "text" && event.target !== document.activeElement) {
    event.preventDefault();
    event.target.focus();
  }
});
element.addEventListener("focusin", ({ target }) => {
  if (target.type !== "text") return;
  target.dataset.before = target.value;
  target.select();
});

element.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (target.type !== "text" || event.isComposing) return;
  const line = target.closest("tr");
  if (key === "Escape") target.value = target.dataset.before;
  if (["Enter", "ArrowDown", "ArrowUp"].includes(key)) {
    event.preventDefault();
    const next = key === "ArrowUp" ? line.previousElementSibling : line.nextElementSibling;
    if (next) formOf(next).focus();
    else target.blur();
  }
});
