// The address follows the query, so that Back from a result returns to the same results.

import "./shell.js";

const form = document.getElementById("search");

form.addEventListener("input", () => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
});
