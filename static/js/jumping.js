// Going to a message, with some of its words marked.

import { closeDrawers } from "./drawers.js";
import { stopFollowing } from "./scrolling.js";

const transcript = document.getElementById("transcript");

// Marks the first place where `words` stand, however the text is split into nodes.
function mark(body, words) {
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const pattern = words.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+/g, "\\s+");
  const found = pattern && new RegExp(pattern, "i").exec(nodes.map((node) => node.data).join(""));
  if (!found) return false;
  let [start, end] = [found.index, found.index + found[0].length];
  for (const node of nodes) {
    const length = node.length;
    if (start < length && end > 0) {
      const range = new Range();
      range.setStart(node, Math.max(start, 0));
      range.setEnd(node, Math.min(end, length));
      range.surroundContents(document.createElement("mark"));
    }
    [start, end] = [start - length, end - length];
  }
  return true;
}

// False if the words are not on the page, as in a long message that is shown shortened.
function jump(message, words = "") {
  for (const old of transcript.querySelectorAll("mark")) old.replaceWith(...old.childNodes);
  const body = message.querySelector(".bubble, .prose");
  const marked = Boolean(body) && mark(body, words);
  stopFollowing();
  (message.querySelector("mark") ?? message).scrollIntoView({ block: "center" });
  message.tabIndex = -1;
  message.focus({ preventScroll: true });
  message.classList.add("found");
  message.addEventListener("animationend", () => message.classList.remove("found"), { once: true });
  return marked || !words;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-jump]");
  const message = link && document.getElementById(link.dataset.jump);
  if (!message) return;
  closeDrawers();
  if (jump(message, link.dataset.quote)) event.preventDefault();
});

if (transcript.dataset.target) jump(document.getElementById(transcript.dataset.target), transcript.dataset.quote);
