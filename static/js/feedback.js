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

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.request.headers["X-CSRFToken"] = csrfToken();
  // A button can be redrawn while its request is out. htmx would then drop the answer's dialog or toast.
  if (ctx.swap === "none") ctx.target = document.body;
});

document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target === dialog) {
    dialog.close();
    dialog.showModal();
  } else if (target === toast) {
    toast.querySelector("[data-focus]")?.focus();
    fadeLater();
  }
});

document.addEventListener("htmx:after:request", ({ detail: { ctx: { sourceElement, response } } }) => {
  if (response.status === 204 && dialog.contains(sourceElement)) dialog.close();
  if (response.raw.ok && sourceElement.matches("form[data-reset]")) sourceElement.reset();
});

document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  complain(explain(ctx.response.status, ctx.text));
  // A refusal is plain text that may quote anything, and htmx would still look in it for swaps.
  ctx.text = "";
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => complain(explain(ctx?.response?.status)));

dialog.addEventListener("click", (event) => {
  if (event.target.closest("[data-close]")) dialog.close();
});

dialog.addEventListener("close", () => {
  if (!dialog.open) dialog.replaceChildren();
});
