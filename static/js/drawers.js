// The chat list and the memory panel: beside the chat on a wide screen, over it on a narrow one.

import htmx from "../vendor/htmx.js";

const body = document.body;
const isOpen = (name) => Boolean(document.getElementById(name)?.checkVisibility());
const covers = (name) => isOpen(name) && getComputedStyle(document.getElementById(name)).position === "fixed";

function toggle(name) {
  const [opening, wasCovering] = [!isOpen(name), covers(name)];
  body.dataset[name] = opening ? "open" : "closed";
  if (wasCovering) delete body.dataset[name];
  else if (name === "panel" && !covers(name)) localStorage.setItem("panel", body.dataset.panel);
  reflect();
  const place = covers(name) ? `#${name}` : "#main";
  document.querySelector(`${place} [data-toggle=${name}]`)?.focus();
}

export function closeDrawers() {
  for (const name of ["sidebar", "panel"].filter(covers)) toggle(name);
}

function reflect() {
  for (const button of document.querySelectorAll("[data-toggle][aria-controls]")) {
    button.ariaExpanded = isOpen(button.dataset.toggle);
  }
  document.getElementById("main").inert = covers("sidebar") || covers("panel");
}

if (localStorage.getItem("panel") === "closed") body.dataset.panel = "closed";

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-toggle]");
  if (button) toggle(button.dataset.toggle);
  else if (target === body) closeDrawers();
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog[open], :popover-open")) closeDrawers();
});
addEventListener("resize", reflect);
htmx.onLoad((element) => element.matches("body, header") && reflect());
