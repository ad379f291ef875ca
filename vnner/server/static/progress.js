// The panel that shows how the work is going: counts, the learning curve, and scores by type.

import { byId, coloured, element, svgElement } from "./dom.js";
import { formatNumber, say } from "./messages.js";

const PLOT = { width: 300, height: 160, left: 28, right: 288, top: 8, bottom: 138 };

const percent = (share, digits = 0) => formatNumber(100 * share, digits);

export function drawProgress(status) {
  for (const name of ["labelled", "test", "skipped", "corrections"]) {
    byId(`count-${name}`).textContent = formatNumber(status[name]);
  }
  const answered = status.labelled + status.test + status.skipped;
  byId("position").textContent = say(
    "position",
    formatNumber(answered),
    formatNumber(status.total),
  );
  byId("learner").textContent = learnerState(status);
  byId("learner").classList.toggle("busy", status.training);
  drawScore(status);
  drawTypes(status.types, status.curve.at(-1)?.types ?? {});
}

function learnerState({ training, saved }) {
  return say(training ? "training" : saved ? "modelSaved" : "noModel");
}

function drawScore(status) {
  const last = status.curve.at(-1);
  byId("f1").textContent = last ? percent(last.f1, 1) : "–";
  byId("f1-note").textContent = scoreNote(last, status);
  byId("curve").replaceChildren(learningCurve(status.curve));
}

function scoreNote(point, { training, saved, test }) {
  if (!point) return say(training ? "firstTraining" : saved ? "noTestEntity" : "noScore");
  const bounds = point.interval?.map((bound) => percent(bound));
  const interval = bounds ? say("interval", ...bounds) : say("noInterval");
  return `${say("scoredOn", point.test, Math.max(test, point.test))} ${interval}`;
}

/** Plots F1 against the number of labelled records, with its 95% interval as a band. */
function learningCurve(curve) {
  const maxLabels = 40 * Math.max(Math.ceil((curve.at(-1)?.labels ?? 0) / 40), 1);
  const x = (labels) => PLOT.left + ((PLOT.right - PLOT.left) * labels) / maxLabels;
  const y = (f1) => PLOT.bottom - (PLOT.bottom - PLOT.top) * f1;

  const axes = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
    svgElement("line", { x1: PLOT.left, x2: PLOT.right, y1: y(share), y2: y(share) }),
    svgElement("text", { x: PLOT.left - 6, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
    svgElement(
      "text",
      { x: x(share * maxLabels), y: PLOT.bottom + 16, "text-anchor": "middle" },
      formatNumber(share * maxLabels),
    ),
  ]);
  const withInterval = curve.filter((point) => point.interval);
  const bound = (side) => withInterval.map((point) => [x(point.labels), y(point.interval[side])]);
  const band = svgElement("polygon", { points: [...bound(0), ...bound(1).reverse()].join(" ") });
  const points = curve.map((point) => [x(point.labels), y(point.f1)]);
  const line = svgElement("polyline", { points: points.join(" ") });
  const dots = curve.map((point, index) => {
    const [cx, cy] = points[index];
    const title = svgElement("title", {}, say("point", point.labels, percent(point.f1, 1)));
    return svgElement("circle", { cx, cy, r: index === curve.length - 1 ? 4 : 2 }, title);
  });
  const frame = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img" };
  return svgElement("svg", { ...frame, "aria-label": say("curve") }, ...axes, band, line, ...dots);
}

function drawTypes(types, f1ByType) {
  const names = types.map((type) => type.name);
  const scores = new Map(Object.entries(f1ByType));
  const rows = types.map(({ name, count }) => {
    const bar = element("span", { class: "bar" });
    bar.style.setProperty("--share", scores.get(name) ?? 0);
    const row = element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", {}, formatNumber(count)),
      element("td", { class: "score" }, bar, scores.has(name) ? percent(scores.get(name)) : "–"),
    );
    return coloured(row, name, names);
  });
  byId("by-type").replaceChildren(...rows);
}
