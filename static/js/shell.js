// What every page for a signed-in person does.

import htmx from "../vendor/htmx.js";
import "./drawers.js";
import "./feedback.js";

const times = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

htmx.onLoad((element) => {
  for (const time of element.querySelectorAll("time:empty")) time.textContent = times.format(new Date(time.dateTime));
  element.querySelector(`#chats a[href="${CSS.escape(location.pathname)}"]`)?.setAttribute("aria-current", "page");
});

// Drafts stay in the browser, which the next person may share.
document.querySelector("[data-sign-out]").addEventListener("submit", () => localStorage.clear());
