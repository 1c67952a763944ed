// Completing the commands that can be typed in the message box.

const box = document.getElementById("message");
const list = document.getElementById("commands");
const offered = () => [...list.children].filter((option) => !option.hidden);
const chosen = () => list.querySelector("[aria-selected=true]");

function choose(option) {
  for (const other of list.children) other.ariaSelected = other === option;
  list.hidden = !option;
  if (option) box.setAttribute("aria-activedescendant", option.id);
  else box.removeAttribute("aria-activedescendant");
}

function complete(option) {
  box.value = `${option.dataset.command} `;
  box.dispatchEvent(new Event("input"));
  box.focus();
}

box.addEventListener("input", () => {
  const typed = box.value;
  for (const option of list.children) option.hidden = !typed || !option.dataset.command.startsWith(typed);
  choose(offered()[0]);
});

box.addEventListener("keydown", (event) => {
  if (list.hidden || event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const unfinished = chosen().dataset.command !== box.value;
  if (step) choose(offered().at((offered().indexOf(chosen()) + step) % offered().length));
  else if (event.key === "Escape") choose(null);
  else if (event.key === "Tab" || (event.key === "Enter" && unfinished)) complete(chosen());
  else return;
  event.preventDefault();
});

list.addEventListener("click", ({ target }) => target.closest("li") && complete(target.closest("li")));
