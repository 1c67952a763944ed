// What has been typed or attached in this chat and is not yet safe on the server.

const isNew = () => Boolean(document.getElementById("is-new"));
const key = (name) => [name, document.body.dataset.user, isNew() ? "new" : document.getElementById("main").dataset.chat].join(":");

export const load = (name) => JSON.parse(localStorage.getItem(key(name)) ?? "null");

export function keep(name, value) {
  try {
    if (value) localStorage.setItem(key(name), JSON.stringify(value));
    else localStorage.removeItem(key(name));
  } catch {
    // Past the browser's quota it stays in the message box only.
  }
}
