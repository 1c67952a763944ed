// The page tells the server which revision it has, and is sent whatever it has missed.

import htmx from "../vendor/htmx.js";
import { branchChanged, firstDepth, ruleTidied } from "./transcript.js";

const GONE = 4404;
const offline = document.getElementById("offline");
const state = () => ({ ...document.getElementById("state").dataset });
let known = state();
let socket, quietTimer, offlineTimer;
let tries = 0;

// A new chat gets its address with the header that follows its first message.
htmx.onLoad((element) => socket || (element.querySelector("#socket") && connect()));

function connect() {
  socket = new WebSocket(location.origin.replace("http", "ws") + document.getElementById("socket").dataset.address);
  socket.onopen = () => {
    clearTimeout(offlineTimer);
    [offline.hidden, tries] = [true, 0];
    hello();
  };
  socket.onclose = ({ code }) => {
    if (code === GONE) return location.assign("/");
    if (!tries) offlineTimer = setTimeout(() => (offline.hidden = false), 1500);
    setTimeout(connect, Math.min(200 * 2 ** tries++, 4000) * (0.5 + Math.random()));
  };
  socket.onmessage = ({ data }) => htmx.swap({ sourceElement: document.body, text: data }).then(updated);
}

// htmx finds every target before it swaps any. A reply's step may aim at what the one before it drew.
htmx.registerExtension("steps", {
  htmx_process_step(step, { tasks }) {
    tasks.push({ target: step.getAttribute("hx-target"), swapSpec: step.getAttribute("hx-swap"), fragment: step.content });
  },
});

function hello(revision = known.revision) {
  const { lang: language } = document.documentElement;
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ revision: Number(revision), first: firstDepth(), language }));
  askIfQuiet();
}

// A hint can be lost without the socket closing.
function askIfQuiet() {
  clearTimeout(quietTimer);
  quietTimer = setTimeout(hello, "busy" in known ? 2000 : 15_000);
}

function updated() {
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
}

// A page of the transcript can be older than what the socket has sent meanwhile.
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  const revision = ctx.response?.headers.get("Chat-Revision");
  if (revision) hello(Math.min(revision, known.revision));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-refresh]")) htmx.trigger(document.body, "memory-changed");
});
