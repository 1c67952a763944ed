// Times from a key, a click, a chosen file or a navigation to the frame in which something is first painted.
// What it waits for is in the session's storage, so that it outlasts a change of page.

(() => {
  const load = () => JSON.parse(sessionStorage.stopwatch ?? "null");
  const save = (state) => (sessionStorage.stopwatch = JSON.stringify(state));
  let goals = [];

  // A goal is words, a selector after "css=", or "load". Only what has changed is searched for words.
  function reached(goal, records) {
    if (goal === "load") return !records.length;
    if (goal.startsWith("css=")) return Boolean(document.querySelector(goal.slice(4)));
    return records.some(({ type, target, addedNodes }) =>
      [...(type === "characterData" ? [target] : addedNodes)].some((node) => node.textContent.includes(goal)));
  }

  // A message that is posted in an animation frame arrives once that frame has been painted.
  function afterPaint(callback) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = callback;
    requestAnimationFrame(() => port2.postMessage(null));
  }

  const observer = new MutationObserver(look);
  addEventListener("load", () => look([]));

  function look(records) {
    for (const goal of goals.filter((goal) => reached(goal, records))) {
      goals = goals.filter((other) => other !== goal);
      afterPaint(() => {
        const [now, state] = [performance.timeOrigin + performance.now(), load()];
        state.times[goal] = now - (state.began ?? performance.timeOrigin);
        save(state);
        dispatchEvent(new Event("stopwatch"));
      });
    }
    if (!goals.length) observer.disconnect();
  }

  function resume() {
    const state = load();
    goals = state?.goals.filter((goal) => !(goal in state.times)) ?? [];
    if (goals.length) observer.observe(document, { subtree: true, childList: true, characterData: true });
  }

  for (const type of ["keydown", "pointerdown", "click", "change"]) {
    addEventListener(type, ({ timeStamp }) => {
      const state = goals.length && load();
      if (state && !state.began && state.page === performance.timeOrigin) save({ ...state, began: performance.timeOrigin + timeStamp });
    }, true);
  }

  window.stopwatch = {
    set(goals) {
      save({ goals, times: {}, page: performance.timeOrigin });
      resume();
    },
    begin: () => save({ ...load(), began: performance.timeOrigin + performance.now() }),
    read: () => new Promise((resolve) => {
      const check = () => {
        const { goals, times } = load();
        if (!goals.every((goal) => goal in times)) return addEventListener("stopwatch", check, { once: true });
        resolve(goals.map((goal) => times[goal]));
      };
      check();
    }),
  };
  resume();
})();
