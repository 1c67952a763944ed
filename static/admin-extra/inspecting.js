// Draws each <canvas data-plot> with the Chart.js that the admin's theme ships.

const format = (options) => new Intl.NumberFormat("en", options).format;
const TICKS = {
  tokens: format({ notation: "compact" }),
  dollars: format({ style: "currency", currency: "USD", maximumSignificantDigits: 3 }),
  share: format({ style: "percent", maximumFractionDigits: 1 }),
};
const EXACT = { ...TICKS, tokens: format() };
const NEAR = 6;

// A canvas cannot read light-dark(), so the browser resolves the colour on an element.
function colour(canvas, name) {
  canvas.style.color = `var(--${name})`;
  return getComputedStyle(canvas).color;
}

function dataset(canvas, plot, series, number) {
  const paint = colour(canvas, series.colour);
  const shared = { label: series.label, data: series.values, backgroundColor: paint, borderColor: paint };
  if (series.kind === "bar") {
    const gapless = plot.labels.length > 60;
    return { ...shared, type: "bar", stack: "bars", order: 1, maxBarThickness: 28, categoryPercentage: 1, barPercentage: gapless ? 0.92 : 0.75 };
  }
  const line = { ...shared, type: "line", stack: `line-${number}`, yAxisID: series.right ? "right" : "y", clip: false };
  if (series.kind === "point") {
    return { ...line, showLine: false, pointStyle: "triangle", pointRadius: 5, notes: series.notes };
  }
  return { ...line, borderWidth: 2, pointRadius: plot.labels.length > 14 ? 0 : 2.5 };
}

function scales(canvas, plot) {
  const color = colour(canvas, "muted");
  const amounts = {
    stacked: true,
    beginAtZero: true,
    border: { display: false },
    grid: { color: colour(canvas, "line") },
    ticks: { color, maxTicksLimit: 6, ...(plot.unit ? { callback: (value) => TICKS[plot.unit](value) } : { precision: 0 }) },
    suggestedMax: plot.unit === "share" ? 0.1 : undefined,
  };
  const labels = {
    stacked: true,
    grid: { display: false },
    ticks: { color, maxRotation: 0, autoSkipPadding: 16 },
    title: { display: Boolean(plot.x), text: plot.x, color, padding: 0 },
  };
  if (plot.sideways) return { x: amounts, y: labels };
  const right = { ...amounts, display: "auto", position: "right", grid: { display: false } };
  return { x: labels, y: amounts, right };
}

// A compaction stands between its turn and the next.
function markAt(chart, mark) {
  const axis = chart.scales.x;
  return axis.getPixelForValue(mark.at) + axis.width / chart.data.labels.length / 2;
}

function marksPlugin(marks, paint) {
  return {
    id: "marks",
    afterDatasetsDraw(chart) {
      const { ctx, chartArea } = chart;
      ctx.save();
      ctx.strokeStyle = paint;
      ctx.setLineDash([3, 4]);
      ctx.beginPath();
      for (const mark of marks) {
        ctx.moveTo(markAt(chart, mark), chartArea.top);
        ctx.lineTo(markAt(chart, mark), chartArea.bottom);
      }
      ctx.stroke();
      ctx.restore();
    },
  };
}

function draw(canvas) {
  const plot = JSON.parse(canvas.dataset.plot);
  const marks = plot.marks ?? [];
  const near = (event, chart) => marks.findLast((mark) => Math.abs(markAt(chart, mark) - event.x) < NEAR);
  const exact = EXACT[plot.unit] ?? format();
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "bar",
    data: { labels: plot.labels, datasets: plot.series.map((series, n) => dataset(canvas, plot, series, n)) },
    plugins: [marksPlugin(marks, colour(canvas, "muted"))],
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: plot.sideways ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: plot.sideways ? "y" : "x" },
      scales: scales(canvas, plot),
      onHover: (event, _, chart) => { canvas.style.cursor = near(event, chart) ? "pointer" : ""; },
      onClick: (event, _, chart) => { if (near(event, chart)) location.assign(near(event, chart).link); },
      plugins: {
        legend: {
          align: "end",
          labels: { color: colour(canvas, "muted"), usePointStyle: true, boxWidth: 7, boxHeight: 7, sort: (a, b) => a.datasetIndex - b.datasetIndex },
        },
        tooltip: {
          filter: (item) => item.raw !== null,
          callbacks: {
            title: ([item]) => [plot.x, item?.label].join(" ").trim(),
            label: ({ dataset, dataIndex, raw }) => `${dataset.label}: ${dataset.notes?.[dataIndex] ?? exact(raw)}`,
            footer: ([item]) => marks.filter((mark) => mark.at === item?.dataIndex).map((mark) => mark.label),
          },
        },
      },
    },
  });
}

const drawAll = () => document.querySelectorAll("canvas[data-plot]").forEach(draw);

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
drawAll();
// The theme is a class on the root element.
new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["class"] });
