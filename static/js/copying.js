// Copy buttons: of a code block, and of a message's own text.

import { say } from "./feedback.js";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy], [data-copy-from]");
  if (!button) return;
  const { copyFrom } = button.dataset;
  const text = copyFrom ? await (await fetch(copyFrom)).text() : button.closest(".code").querySelector("pre").textContent;
  await copy(text);
  button.focus();
  say(document.body.dataset.copied, 1500);
});

// The clipboard API needs HTTPS, and a team may serve plain HTTP on its own network.
function copy(text) {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  document.body.append(field);
  field.select();
  document.execCommand("copy");
  field.remove();
}
