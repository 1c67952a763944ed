// Copy buttons: of a code block, and of a message's own text.

import { say } from "./feedback.js";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy], [data-copy-from]");
  if (!button) return;
  const { copyFrom } = button.dataset;
  const text = copyFrom ? await (await fetch(copyFrom)).text() : button.closest(".code").querySelector("pre").textContent;
  await navigator.clipboard.writeText(text);
  say(document.body.dataset.copied, 1500);
});
