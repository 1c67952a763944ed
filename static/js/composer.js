// The message box. A message is kept in the browser until the server has acknowledged it.

import htmx from "../vendor/htmx.js";
import { attached, uploads } from "./attachments.js";
import * as drafts from "./drafts.js";
import { complain } from "./feedback.js";
import { follow } from "./scrolling.js";
import { post } from "./server.js";

const form = document.getElementById("composer");
const box = document.getElementById("message");
const outbox = [];
// The last message that may or may not have arrived. Sent again unchanged, it keeps its id.
let doubtful = drafts.load("doubtful");

function saveDraft() {
  const unsent = [...outbox, { text: box.value, files: attached.innerHTML }];
  drafts.keep("draft", unsent.some(({ text, files }) => text || files) && unsent);
}

// randomUUID needs HTTPS, and a team may serve plain HTTP on its own network.
const newId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

async function submit() {
  if (uploads.size) await Promise.allSettled(uploads);
  const [text, files] = [box.value, attached.innerHTML];
  if (!text.trim() && !files) return;
  if (text.length > Number(form.dataset.maxCharacters)) return complain(form.dataset.tooLong);
  const id = doubtful?.text === text ? doubtful.id : newId();
  const fileIds = new FormData(form).getAll("attached");
  // A command takes no files, so they stay for the next message.
  const isCommand = [...form.querySelectorAll("[data-command]")].some(({ dataset }) => dataset.command === text.trim().split(/\s/, 1)[0].toLowerCase());
  box.value = "";
  if (!isCommand) attached.replaceChildren();
  enqueue(isCommand ? { id, text, files: "", fileIds: [] } : { id, text, files, fileIds });
  box.dispatchEvent(new Event("input"));
  follow();
}

function enqueue(message) {
  if (outbox.push(message) === 1) deliver();
}

async function deliver() {
  while (outbox.length) {
    try {
      await send(outbox[0]);
    } catch (error) {
      giveBack();
      complain(error.message);
    }
    saveDraft();
  }
}

async function send({ id, text, fileIds }) {
  const body = new FormData(form);
  body.set("client_id", id);
  body.set("text", text);
  body.delete("attached");
  for (const fileId of fileIds) body.append("attached", fileId);
  const html = await post(form.action, body);
  outbox.shift();
  drafts.keep("doubtful", (doubtful = null));
  drafts.keep("draft", null);
  if (body.has("new")) history.replaceState(null, "", document.getElementById("main").dataset.chat);
  if (html) await htmx.swap({ sourceElement: form, text: html });
  if (body.has("new")) htmx.trigger(document.body, "chats-changed");
}

function giveBack() {
  const unsent = outbox.splice(0);
  drafts.keep("doubtful", (doubtful = unsent[0]));
  box.value = [...unsent.map(({ text }) => text), box.value].filter(Boolean).join("\n\n");
  attached.insertAdjacentHTML("afterbegin", unsent.map(({ files }) => files).join(""));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  box.focus();
  submit();
});

box.addEventListener("keydown", (event) => {
  // Safari ends a composition before the key that ended it arrives, with only this code to show it.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key === "Enter" && !event.shiftKey && !composing && !event.defaultPrevented) {
    event.preventDefault();
    submit();
  }
});

box.addEventListener("input", saveDraft);
attached.addEventListener("change", saveDraft);

// Stop sits in the form, but has no use for the draft.
document.getElementById("stop").addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.request.body = new FormData();
  box.focus();
});

const saved = drafts.load("draft") ?? [{ text: "", files: "" }];
const typing = saved.pop();
box.value ||= typing.text;
attached.innerHTML = typing.files;
outbox.push(...saved);
// A new chat has another id on each load, so what it had on the way could not be recognised.
if (outbox.length && new FormData(form).has("new")) giveBack();
else document.addEventListener("DOMContentLoaded", deliver);
