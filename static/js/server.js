// Requests that need more control than an htmx attribute gives.

export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}

// What to tell the person about a request that failed. A 422 carries its own words.
export function explain(status, text) {
  const words = document.body.dataset;
  return status === 422 ? text : status ? words.failed : words.unreachable;
}

// Resolves to the response's text, or rejects with words for the person.
export async function post(address, body) {
  const headers = { "X-CSRFToken": csrfToken(), "HX-Request": "true" };
  const response = await fetch(address, { method: "POST", body, headers }).catch(() => null);
  const text = await response?.text().catch(() => "");
  if (response?.status === 401) location.reload();
  if (!response?.ok) throw new Error(explain(response?.status, text));
  return text;
}
