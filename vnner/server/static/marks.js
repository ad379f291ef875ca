// Shows a text with its entities marked. An entity is [start, end, type].
// Offsets count code points, as Python does, and not the UTF-16 units of a JavaScript string.

import { coloured, element } from "./dom.js";

/**
 * Returns the text as <span> pieces, inside a <mark> for each entity.
 * A piece has the properties `start` and `end`, and a mark has `entity`.
 * The text is cut at the edges of the entities, and at the offsets in `cuts`.
 */
export function markedText(text, entities, types, cuts = []) {
  const characters = Array.from(text);
  const outerFirst = [...entities].sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const entityEdges = entities.flatMap(([start, end]) => [start, end]);
  const edges = [...new Set([0, characters.length, ...cuts, ...entityEdges])].sort((a, b) => a - b);
  const root = document.createDocumentFragment();
  const openMarks = [];
  const append = (node) => (openMarks.at(-1) ?? root).appendChild(node);

  for (let index = 1; index < edges.length; index++) {
    const [start, end] = [edges[index - 1], edges[index]];
    const covering = outerFirst.filter((entity) => entity[0] <= start && end <= entity[1]);
    while (openMarks.some((mark, depth) => mark.entity !== covering[depth])) openMarks.pop();
    for (const entity of covering.slice(openMarks.length)) {
      const mark = coloured(element("mark", { "data-type": entity[2] }), entity[2], types);
      openMarks.push(append(Object.assign(mark, { entity })));
    }
    const piece = element("span", {}, characters.slice(start, end).join(""));
    append(Object.assign(piece, { start, end }));
  }
  return root;
}

/** Outlines the marks inside `node` whose entities are not among `others`. */
export function outlineDifferences(node, others) {
  for (const mark of node.querySelectorAll("mark")) {
    const isShared = others.some((other) => other.every((part, n) => part === mark.entity[n]));
    mark.classList.toggle("differs", !isShared);
  }
}
