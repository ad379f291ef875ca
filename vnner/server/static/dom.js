// Helpers for building the page. Users' text is only ever added as text nodes, never as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svgElement(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Neighbours in this list are far apart on the colour wheel.
const HUES = [255, 70, 155, 350, 300, 200, 30, 120, 325, 225, 95, 180];

/** Gives a node the colour of an entity type, which depends on the type's place in `types`. */
export function coloured(node, type, types) {
  node.style.setProperty("--hue", HUES[Math.max(types.indexOf(type), 0) % HUES.length]);
  return node;
}
