// Uploading exports. Each file is the whole body of a request, so the browser streams it from disk.

import htmx from "../vendor/htmx.js";
import "./shell.js";
import { csrfToken, explain } from "./server.js";

const form = document.getElementById("import");
const uploading = document.getElementById("uploading");
const problem = form.querySelector("[role=alert]");

// `fetch` reports no progress for an upload.
function upload(file) {
  return new Promise((resolve, reject) => {
    if (file.size > Number(form.dataset.maxBytes)) return reject(new Error(form.dataset.tooLarge));
    const request = new XMLHttpRequest();
    request.open("POST", `${form.action}?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.setRequestHeader("HX-Request", "true");
    request.upload.onprogress = ({ loaded, total }) => (uploading.control.value = loaded / (total || 1));
    request.onloadend = () => {
      if (request.status === 401) location.reload();
      if (request.status === 204) resolve();
      else reject(new Error(explain(request.status, request.responseText)));
    };
    request.send(file);
  });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!uploading.hidden) return;
  [uploading.hidden, problem.hidden] = [false, true];
  for (const file of [...form.elements.file.files]) {
    await upload(file).catch((error) => {
      const before = problem.hidden ? "" : `${problem.textContent} `;
      Object.assign(problem, { textContent: `${before}${file.name}: ${error.message}`, hidden: false });
    });
    htmx.trigger(document.body, "imports-changed");
  }
  uploading.hidden = true;
  if (problem.hidden) form.reset();
});

addEventListener("beforeunload", (event) => uploading.hidden || event.preventDefault());

// The button that was pressed goes with its import.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches(".import button")) form.elements.file.focus();
});
