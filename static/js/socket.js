// The page tells the server which revision it has, and is sent whatever it has missed.

import { branchChanged, firstDepth, ruleTidied } from "./transcript.js";

const GONE = 4404;
const offline = document.getElementById("offline");
const state = () => ({ ...document.getElementById("state").dataset });
let known = state();
let socket, quietTimer, offlineTimer;

htmx.config.wsReconnectDelay = (tries) => Math.min(200 * 2 ** tries, 4000) * (0.5 + Math.random());

function hello(revision = known.revision) {
  const { lang: language } = document.documentElement;
  socket?.send(JSON.stringify({ revision: Number(revision), first: firstDepth(), language }));
  askIfQuiet();
}

// A hint can be lost without the socket closing.
function askIfQuiet() {
  clearTimeout(quietTimer);
  quietTimer = setTimeout(hello, "busy" in known ? 2000 : 15_000);
}

document.addEventListener("htmx:wsOpen", ({ detail }) => {
  socket = detail.socketWrapper;
  clearTimeout(offlineTimer);
  offline.hidden = true;
  hello();
});

document.addEventListener("htmx:wsClose", ({ detail: { event } }) => {
  if (event.code === GONE) return location.assign("/");
  // The extension reconnects by itself only after an abnormal close.
  if (![1006, 1011, 1012, 1013].includes(event.code)) setTimeout(socket?.reconnect, 1000);
  if (socket) offlineTimer = setTimeout(() => (offline.hidden = false), 1500);
  socket = null;
});

document.addEventListener("htmx:wsAfterMessage", () => {
  const [before, now] = [known, state()];
  known = now;
  askIfQuiet();
  if (now.revision === before.revision) return;
  ruleTidied();
  if (now.switched !== before.switched) branchChanged();
  if (now.memory !== before.memory || now.switched !== before.switched) htmx.trigger(document.body, "memory-changed");
  if (now.title !== before.title) {
    document.getElementById("title").textContent = now.title;
    document.title = `${now.title} · Tidy Chat`;
  }
  const isOnTop = document.querySelector("#chats li:not(:has(a .icon)) a")?.ariaCurrent;
  if (now.title !== before.title || ("busy" in before && !("busy" in now) && !isOnTop)) {
    htmx.trigger(document.body, "chats-changed");
  }
});

// A page of the transcript can be older than what the socket has sent meanwhile.
document.addEventListener("htmx:afterOnLoad", ({ detail: { xhr } }) => {
  if (xhr.getAllResponseHeaders().includes("chat-revision")) {
    hello(Math.min(xhr.getResponseHeader("Chat-Revision"), known.revision));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-refresh]")) htmx.trigger(document.body, "memory-changed");
});
