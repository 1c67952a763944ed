// The replay lab's chat chooser and charts. Chart.js comes with the admin.

const BASELINES = {
  full: { pointStyle: "rect", borderDash: [8, 4] },
  window: { pointStyle: "triangle", borderDash: [2, 3] },
  summary: { pointStyle: "rectRot", borderDash: [8, 3, 2, 3] },
};

function chooser(section) {
  const rows = [...section.querySelectorAll("tbody tr")];
  section.querySelector("[type=search]")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
  for (const button of section.querySelectorAll("[data-tick]")) {
    button.addEventListener("click", () => {
      const ticked = new Set(rows.filter((row) => !row.hidden).slice(0, button.dataset.tick));
      for (const row of rows) row.querySelector("input").checked = ticked.has(row);
    });
  }
}

const percent = (share) => `${+(100 * share).toFixed(1)}%`;

function axis(theme, text, options = {}) {
  return {
    title: { display: Boolean(text), text, color: theme.quiet },
    grid: { color: theme.line },
    border: { display: false },
    ...options,
    ticks: { color: theme.quiet, maxTicksLimit: 7, ...options.ticks },
  };
}

const shareAxis = (theme, text) => axis(theme, text, { min: 0, max: 1, ticks: { callback: percent } });

function series(contender, theme) {
  const colour = theme.colourOf(contender);
  const style = { borderColor: colour, backgroundColor: colour, ...BASELINES[contender.baseline] };
  return { label: contender.name, clip: false, ...style };
}

function curves(name, across, up) {
  return (findings, theme) => ({
    type: "line",
    labels: findings[name].bands,
    datasets: findings.contenders.map((contender, at) => ({
      ...series(contender, theme),
      data: findings[name].shares[at],
      borderWidth: contender.baseline ? 1.5 : 2.5,
      pointRadius: 3.5,
    })),
    scales: { x: axis(theme, across, { grid: { display: false } }), y: shareAxis(theme, up) },
    tip: ({ dataset, raw, dataIndex }) =>
      `${dataset.label}: ${percent(raw)} of ${findings[name].counts[dataIndex]}`,
  });
}

const CHARTS = {
  retention: curves("retention", "Turns ago", "Probes kept"),
  accuracy: curves("accuracy", "Asked at turn", "Answered right"),

  tradeoff({ contenders, priced }, theme) {
    const point = ({ outlay, kept }) => ({ x: outlay, y: kept });
    const cost = (value) => (priced ? `$${+value.toFixed(3)}` : value.toLocaleString());
    const best = contenders.filter((contender) => contender.best).map(point);
    return {
      type: "scatter",
      datasets: [
        ...contenders.map((contender) => ({
          ...series(contender, theme),
          data: [point(contender)],
          borderDash: [],
          pointRadius: contender.best ? 8 : 5,
          pointHoverRadius: 9,
        })),
        {
          data: best.sort((a, b) => a.x - b.x),
          showLine: true,
          clip: false,
          borderColor: theme.quiet,
          borderWidth: 1,
          pointRadius: 0,
          pointHitRadius: 0,
        },
      ],
      scales: {
        x: axis(theme, priced ? "Cost of 100 turns" : "Tokens a turn", { min: 0, grace: "5%", ticks: { callback: cost } }),
        y: shareAxis(theme, "Probes kept"),
      },
      tip: ({ dataset, raw }) => `${dataset.label}: ${percent(raw.y)} for ${cost(raw.x)}`,
    };
  },

  tidies({ contenders }, theme) {
    const tidying = contenders.filter(({ baseline }) => !baseline || baseline === "summary");
    const data = tidying.map(({ tidies }) => tidies);
    return {
      type: "bar",
      indexAxis: "y",
      labels: tidying.map(({ name }) => name),
      datasets: [{ data, backgroundColor: tidying.map(theme.colourOf), borderRadius: 4, maxBarThickness: 22 }],
      scales: { x: axis(theme, "Tidies"), y: axis(theme, "", { grid: { display: false }, ticks: { maxTicksLimit: 12 } }) },
      tip: ({ raw }) => raw.toFixed(1),
    };
  },
};

function readTheme({ contenders }) {
  const style = getComputedStyle(document.querySelector(".lab"));
  const read = (name) => style.getPropertyValue(name).trim();
  const colours = read("--policies").split(" ");
  const colourOf = (contender) => (contender.baseline ? read("--baseline") : colours[contenders.indexOf(contender)]);
  return { quiet: read("--quiet"), line: read("--line"), font: style.fontFamily, colourOf };
}

function draw(findings) {
  const theme = readTheme(findings);
  Chart.defaults.font.family = theme.font;
  for (const swatch of document.querySelectorAll("[data-swatch]")) {
    swatch.style.background = theme.colourOf(findings.contenders[swatch.dataset.swatch]);
  }
  const named = ({ text }) => text;
  const legend = { color: theme.quiet, usePointStyle: true, boxHeight: 7, padding: 12, filter: named };
  for (const canvas of document.querySelectorAll("[data-chart]")) {
    const { type, labels, datasets, tip, ...options } = CHARTS[canvas.dataset.chart](findings, theme);
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type,
      data: { labels, datasets },
      options: {
        ...options,
        animation: false,
        maintainAspectRatio: false,
        layout: { padding: { top: 10, right: 10 } },
        plugins: {
          legend: { display: type !== "bar", position: "bottom", labels: legend },
          tooltip: { filter: ({ dataset }) => type === "bar" || dataset.label, callbacks: { label: tip } },
        },
      },
    });
  }
}

document.querySelectorAll("[data-chooser]").forEach(chooser);

const source = document.getElementById("findings");
if (source) {
  const redraw = () => draw(JSON.parse(source.textContent));
  new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["class"] });
  document.fonts.ready.then(redraw);
}
