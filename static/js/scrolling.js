// Following the newest words, until the person scrolls away; and keeping their place when they do.

import htmx from "../vendor/htmx.js";

const scroller = document.getElementById("scroller");
const transcript = document.getElementById("transcript");
const toNewest = document.getElementById("to-newest");
let following = !transcript.dataset.target;
let lastTop = 0;

const fromBottom = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
const showsNewest = () => !transcript.querySelector("[data-side=newer]");

function settle() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  toNewest.hidden = following || (showsNewest() && fromBottom() < 200);
}

export async function follow() {
  if (!showsNewest()) await show("");
  following = true;
  settle();
}

export function stopFollowing() {
  following = false;
}

// Replace the transcript with another page of it.
export function show(query) {
  const address = `${document.getElementById("main").dataset.chat}transcript/${query}`;
  return htmx.ajax("GET", address, { source: transcript, target: transcript, swap: "innerHTML" });
}

// Returns a function that puts the message now at this depth back where it is on screen.
export function markPlace(depth) {
  const find = () => transcript.querySelector(`.message[data-depth="${depth}"]`);
  const top = find()?.getBoundingClientRect().top;
  return () => {
    if (find() && top !== undefined) scroller.scrollTop += find().getBoundingClientRect().top - top;
    lastTop = scroller.scrollTop;
    return find();
  };
}

// The same for the first message in view, unless the page is following the newest.
export function markReading() {
  if (following) return () => {};
  const edge = scroller.getBoundingClientRect().top;
  const messages = [...transcript.querySelectorAll(".message")];
  return markPlace(messages.find((message) => message.getBoundingClientRect().bottom > edge)?.dataset.depth);
}

scroller.addEventListener("scroll", () => {
  if (fromBottom() < 4) following = showsNewest();
  else if (scroller.scrollTop < lastTop) following = false;
  lastTop = scroller.scrollTop;
  toNewest.hidden = following || (showsNewest() && fromBottom() < 200);
});

const resizes = new ResizeObserver(settle);
resizes.observe(scroller);
resizes.observe(scroller.firstElementChild);
toNewest.addEventListener("click", follow);
settle();

// Older and newer pages load a little before they are reached.
const nearby = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && htmx.trigger(target, "near")),
  { root: scroller, rootMargin: "600px" },
);
htmx.onLoad((element) => {
  for (const more of element.matches(".more") ? [element] : element.querySelectorAll(".more")) nearby.observe(more);
});

let restore;
transcript.addEventListener("htmx:before:swap", ({ target }) => {
  if (target.matches(".more")) restore = markReading();
});
transcript.addEventListener("htmx:after:settle", () => {
  restore?.();
  restore = null;
});

// A marker that is opened stays under the pointer, and shows as much of itself as fits.
transcript.addEventListener("click", ({ target }) => {
  const marker = target.closest("summary")?.parentElement;
  if (!marker || marker.open) return;
  following = false;
  requestAnimationFrame(() => marker.scrollIntoView({ block: "nearest" }));
});
