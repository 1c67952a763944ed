// Putting messages and markers in their places as they arrive.

import htmx from "../vendor/htmx.js";
import { follow, markPlace, markReading, show, stopFollowing } from "./scrolling.js";

const transcript = document.getElementById("transcript");
const announcer = document.getElementById("announcer");
const depthOf = (item) => Number(item?.dataset.depth ?? -1);
const comesAfter = (one, other) => (depthOf(one) - depthOf(other) || one.dataset.order - other.dataset.order) > 0;

export const firstDepth = () => Math.max(0, depthOf(transcript.querySelector(".message")));

function upsert(item) {
  const old = document.getElementById(item.id);
  if ("gone" in item.dataset) old?.remove();
  else if (old) replace(old, item);
  else insert(item);
}

function replace(old, item) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  item.open = old.open;
  old.replaceWith(item);
  if (focused) (document.getElementById(focused.id) ?? focusable(item)).focus({ preventScroll: true });
  if (old.ariaBusy && !item.ariaBusy) announce(item);
}

// What lies beyond the loaded part of the transcript is left for when that part is loaded.
function insert(item) {
  const placed = [...transcript.querySelectorAll(":scope > [data-depth]")];
  const next = placed.find((other) => comesAfter(other, item));
  if (transcript.querySelector(`[data-side=${next ? "older" : "newer"}]`) && (!next || next === placed[0])) return;
  transcript.insertBefore(item, next ?? null);
  if (item.matches(".assistant:not([aria-busy])")) announce(item);
}

function focusable(item) {
  item.tabIndex = -1;
  return item;
}

function announce(reply) {
  const said = [...reply.querySelectorAll(".prose, .ending")].map((part) => part.textContent.trim());
  announcer.replaceChildren(Object.assign(document.createElement("p"), { textContent: said.join(" ") }));
}

// Laying out a whole page again is slow, and another branch shares most of its messages.
function showOnly(items) {
  const wanted = items.map((item) => {
    const old = item.matches(".message:not([aria-busy])") && document.getElementById(item.id);
    return old && old.dataset.state === item.dataset.state ? old : item;
  });
  for (const old of [...transcript.children]) if (!wanted.includes(old)) old.remove();
  wanted.reduceRight((next, item) => (item.isConnected ? item : transcript.insertBefore(item, next)), null);
  ruleTidied();
  return items.filter((item) => item.isConnected);
}

htmx.registerExtension("upsert", {
  handle_swap(style, target, fragment) {
    if (style === "page") return showOnly([...fragment.children]);
    if (style !== "upsert") return false;
    const [items, restore] = [[...fragment.children], markReading()];
    const wasOpen = transcript.querySelector(`.marker[open]:is(${items.map((item) => `#${item.id}`)})`);
    items.forEach(upsert);
    // An edited summary arrives as a new marker in the old one's place.
    if (wasOpen && !document.getElementById(wasOpen.id)) items.findLast((item) => item.matches(".marker"))?.setAttribute("open", "");
    ruleTidied();
    restore();
    return items.filter((item) => item.isConnected);
  },
});

// A thin rule runs beside the messages that the model is no longer sent word for word.
export function ruleTidied() {
  const verbatimFrom = Number(document.getElementById("state").dataset.verbatimFrom);
  for (const message of transcript.querySelectorAll(".message")) {
    message.classList.toggle("tidied", depthOf(message) < verbatimFrom);
  }
}
transcript.addEventListener("htmx:after:swap", ruleTidied);
ruleTidied();

// Going to another version keeps that message in view; any other change of branch goes to its end.
let browsing;
transcript.addEventListener("click", ({ target }) => {
  const arrow = target.closest("[data-version]");
  const depth = depthOf(arrow?.closest(".message"));
  browsing = arrow && { depth, arrow: arrow.dataset.version, restore: markPlace(depth) };
});

export async function branchChanged() {
  if (!browsing) return follow();
  const { depth, arrow, restore } = browsing;
  browsing = null;
  stopFollowing();
  if (depth < firstDepth()) await show(`?around=${depth}`);
  restore()?.querySelector(`[data-version=${arrow}]`)?.focus({ preventScroll: true });
}
