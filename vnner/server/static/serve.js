// The page of `vnner serve`: shows the entities and the masked form of a text as it is typed.

import { request } from "./api.js";
import { byId, coloured, element } from "./dom.js";
import { markedText } from "./marks.js";
import { describeError, formatNumber, translatePage } from "./messages.js";

translatePage();
const { model, types } = await request("GET", "health");
byId("model").textContent = model;
byId("command").textContent = `curl ${new URL("entities", location)} \\
  -d '{"text": "Tôi ở Hà Nội."}'`;
byId("input").addEventListener("input", update);
update();

async function update() {
  const body = { text: byId("input").value };
  try {
    const requests = ["entities", "mask"].map((path) => request("POST", path, { body }));
    const [tagged, masked] = await Promise.all(requests);
    if (body.text !== byId("input").value) return; // A later request will show the newer text.
    drawEntities(tagged);
    byId("masked").textContent = masked.text;
    byId("problem").textContent = "";
  } catch (error) {
    byId("problem").textContent = describeError(error);
  }
}

function drawEntities({ text, entities }) {
  const spans = entities.map(({ start, end, label }) => [start, end, label]);
  byId("tagged").replaceChildren(markedText(text, spans, types));
  const hasValues = entities.some((entity) => "value" in entity);
  byId("value").hidden = !hasValues;
  const rows = entities.map((entity) => {
    const cells = [
      entity.text,
      ...(hasValues ? [entity.value ?? ""] : []),
      `${entity.start}–${entity.end}`,
      formatNumber(entity.score, 2),
    ].map((content) => element("td", {}, content));
    const row = element("tr", {}, element("th", { scope: "row" }, entity.label), ...cells);
    return coloured(row, entity.label, types);
  });
  byId("mentions").replaceChildren(...rows);
}
