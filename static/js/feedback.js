// The one dialog and the one toast.

import { csrfToken, explain } from "./server.js";

const dialog = document.getElementById("dialog");
const toast = document.getElementById("toast");
let toastTimer;

export function complain(text) {
  const inDialog = dialog.open && dialog.querySelector("[data-error]");
  if (inDialog) {
    Object.assign(inDialog, { textContent: text, hidden: false }).scrollIntoView({ block: "center" });
  } else {
    say(text);
  }
}

export function say(text, milliseconds) {
  toast.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
  fadeLater(milliseconds);
}

function fadeLater(milliseconds = 10_000) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.matches(":hover") ? fadeLater() : toast.replaceChildren()), milliseconds);
}

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});

// A button can be redrawn while its request is out. htmx would then lose the answer's dialog or toast.
document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  detail.elt.getRootNode = () => document;
  if (!detail.elt.hasAttribute("hx-swap") && !detail.etc.swapOverride) detail.target = document.body;
});

document.addEventListener("htmx:oobAfterSwap", ({ detail: { target } }) => {
  if (target === dialog) {
    dialog.close();
    dialog.showModal();
  } else if (target === toast) {
    toast.querySelector("[data-focus]")?.focus();
    fadeLater();
  }
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (successful && xhr.status === 204 && dialog.contains(elt)) dialog.close();
  if (successful && elt.matches("form[data-reset]")) elt.reset();
});

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => complain(explain(xhr.status, xhr.responseText)));
}

dialog.addEventListener("click", (event) => {
  if (event.target.closest("[data-close]")) dialog.close();
});

dialog.addEventListener("close", () => {
  if (!dialog.open) dialog.replaceChildren();
});
