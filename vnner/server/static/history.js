// The list of earlier answers, from which any record can be opened again.

import { request } from "./api.js";
import { byId, element } from "./dom.js";
import { markedText } from "./marks.js";
import { say } from "./messages.js";

const FIRST_ROWS = 5;
const MORE_ROWS = 50;

export class History {
  types = [];
  #count = FIRST_ROWS;
  #latestRequest = null;

  constructor(onOpen) {
    this.onOpen = onOpen;
    byId("search").addEventListener("input", () => this.refresh());
    byId("more").addEventListener("click", () => {
      this.#count += MORE_ROWS;
      this.refresh();
    });
  }

  async refresh() {
    // One more row than is shown tells whether there are more.
    const query = { search: byId("search").value, count: this.#count + 1 };
    const pending = (this.#latestRequest = request("GET", "api/history", { query }));
    const records = await pending.catch(() => null); // The page reports a lost connection itself.
    if (!records || pending !== this.#latestRequest) return;
    byId("history").hidden = !records.length && !query.search;
    byId("more").hidden = records.length <= this.#count;
    byId("answers").replaceChildren(...records.slice(0, this.#count).map((r) => this.#row(r)));
  }

  #row(record) {
    const button = element(
      "button",
      {},
      element("small", {}, record.number),
      element("span", { class: "text" }, markedText(record.text, record.entities, this.types)),
      element("small", {}, record.skipped ? say("skipped") : record.test ? say("test") : ""),
    );
    button.addEventListener("click", () => this.onOpen(record.id));
    return element("li", {}, button);
  }
}
