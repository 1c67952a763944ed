// Attaching files by button, drop or paste. Each is uploaded at once, and sent with the message.

import { complain } from "./feedback.js";
import { post } from "./server.js";

const form = document.getElementById("composer");
const picker = document.getElementById("picker");
export const attached = document.getElementById("attached");
export const uploads = new Set();
// Characters. A longer paste would freeze the box, and as a file it need not fit the model's window.
const LONGEST_PASTE = 100_000;

async function upload(file) {
  if (file.size > Number(form.dataset.maxBytes)) {
    return complain(form.dataset.tooLarge.replace("{name}", () => file.name));
  }
  const waiting = Object.assign(document.createElement("span"), { className: "file", ariaBusy: true, textContent: file.name });
  attached.after(waiting);
  const body = new FormData();
  body.set("file", file);
  try {
    attached.insertAdjacentHTML("beforeend", (await post(form.dataset.upload, body)).trim());
    attached.dispatchEvent(new Event("change"));
  } catch (error) {
    complain(error.message);
  }
  waiting.remove();
}

function attach(files) {
  for (const file of files) {
    const sending = upload(file).finally(() => uploads.delete(sending));
    uploads.add(sending);
  }
}

document.getElementById("attach").addEventListener("click", () => picker.click());

picker.addEventListener("change", () => {
  attach([...picker.files]);
  picker.value = "";
});

form.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  const text = event.clipboardData.getData("text/plain");
  if (text.length > LONGEST_PASTE) {
    event.preventDefault();
    return attach([new File([text], `${form.dataset.pasted}.txt`)]);
  }
  // Spreadsheets and word processors put a picture of the selection beside its text.
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attach(files);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") attach(event.dataTransfer.files);
  });
}

attached.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-discard]");
  if (!button) return;
  button.closest(".attachment").remove();
  attached.dispatchEvent(new Event("change"));
  document.getElementById("message").focus();
  // If this fails, the server deletes the file after a week unsent.
  post(button.dataset.discard).catch(() => {});
});
