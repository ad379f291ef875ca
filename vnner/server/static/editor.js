// The record being labelled: its entities, the selected words, and the edits that can be undone.

import { markedText } from "./marks.js";

const CLICK_RADIUS = 4; // A pointer that moves fewer pixels than this has clicked, not dragged.

const overlaps = (a, b) => a[0] < b[1] && b[0] < a[1];
const contains = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];

export class Editor {
  entities = [];
  types = [];
  allowsNesting = false;
  #text = "";
  #words = []; // The [start, end] of each word.
  #pieces = new Map(); // The <span> that starts at each offset.
  #earlierEntities = [];
  // The selection runs from the word `anchor` to the word `focus`.
  // Unless the user has extended it, it is a cursor, and stands for the entity that it is in.
  #selection = null;

  constructor(node, onChange) {
    this.node = node;
    this.onChange = onChange;
    node.addEventListener("pointerdown", (event) => this.#followPointer(event));
  }

  show(text, words, entities) {
    this.#text = text;
    this.#words = words;
    this.#earlierEntities = [];
    this.#selection = null;
    this.entities = entities;
    this.node.scrollTop = 0;
    this.allowsNesting ||= entities.some((a) => entities.some((b) => a !== b && overlaps(a, b)));
    this.#draw();
  }

  get canUndo() {
    return this.#earlierEntities.length > 0;
  }

  /** The [start, end] of the selected words, or null. */
  get selectedSpan() {
    if (!this.#selection) return null;
    const { anchor, focus } = this.#selection;
    return [this.#words[Math.min(anchor, focus)][0], this.#words[Math.max(anchor, focus)][1]];
  }

  get selectedText() {
    return this.selectedSpan
      ? Array.from(this.#text)
          .slice(...this.selectedSpan)
          .join("")
      : "";
  }

  setEntities(entities) {
    this.#earlierEntities.push(this.entities);
    this.entities = entities;
    this.#draw();
  }

  undo() {
    this.entities = this.#earlierEntities.pop();
    this.#draw();
  }

  /** Adds an entity in place of those that it conflicts with. */
  add(entity) {
    const nests = (other) =>
      this.allowsNesting && contains(entity, other) !== contains(other, entity);
    const kept = this.entities.filter((other) => !overlaps(entity, other) || nests(other));
    this.setEntities([...kept, entity]);
  }

  labelSelection(type) {
    const isCursor = !this.#selection.isExtended && !this.allowsNesting;
    const [start, end] = (isCursor && this.#selectedEntities()[0]) || this.selectedSpan;
    const last = Math.max(this.#selection.anchor, this.#selection.focus);
    this.#selection = { anchor: last, focus: last, isExtended: false };
    this.add([start, end, type]);
  }

  /** Removes the selected entities. Under a cursor, only the innermost one is removed. */
  removeSelected() {
    const removed = this.#selectedEntities().slice(0, this.#selection?.isExtended ? undefined : 1);
    if (removed.length) this.setEntities(this.entities.filter((each) => !removed.includes(each)));
  }

  deselect() {
    this.#selection = null;
    this.#drawSelection();
  }

  moveByWords(step, extend) {
    const from = this.#selection?.focus ?? (step > 0 ? -1 : this.#words.length);
    this.#moveTo(from + step, extend);
  }

  moveByLines(step, extend) {
    if (!this.#selection) return this.moveByWords(step, extend);
    const box = this.#pieceOf(this.#selection.focus).getBoundingClientRect();
    const lineHeight = parseFloat(getComputedStyle(this.node).lineHeight);
    const y = box.top + box.height / 2 + step * lineHeight;
    this.#moveTo(this.#wordNear(box.left + box.width / 2, y), extend);
  }

  #moveTo(word, extend) {
    if (!this.#words.length) return;
    const focus = Math.min(Math.max(word, 0), this.#words.length - 1);
    const anchor = extend && this.#selection ? this.#selection.anchor : focus;
    this.#selection = { anchor, focus, isExtended: extend };
    this.#drawSelection();
    this.#pieceOf(focus).scrollIntoView({ block: "nearest" });
  }

  /** The entities that the selection touches, shortest first. */
  #selectedEntities() {
    const span = this.selectedSpan;
    const touched = span ? this.entities.filter((entity) => overlaps(entity, span)) : [];
    return touched.sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
  }

  /** A drag selects words, and a click on an entity removes it. */
  #followPointer(down) {
    const isOnScrollbar = down.target === this.node && down.offsetX >= this.node.clientWidth;
    if (down.button !== 0 || isOnScrollbar) return;
    const clicked = down.shiftKey ? null : down.target.closest("mark")?.entity;
    let hasDragged = false;
    this.#moveTo(this.#wordNear(down.clientX, down.clientY), down.shiftKey);
    this.node.setPointerCapture(down.pointerId);
    this.node.onpointermove = ({ clientX, clientY }) => {
      hasDragged ||= Math.hypot(clientX - down.clientX, clientY - down.clientY) >= CLICK_RADIUS;
      if (hasDragged) this.#moveTo(this.#wordNear(clientX, clientY), true);
    };
    this.node.onpointerup = this.node.onpointercancel = (up) => {
      this.node.onpointermove = this.node.onpointerup = this.node.onpointercancel = null;
      if (clicked && !hasDragged && up.type === "pointerup") this.#removeAndSelect(clicked);
    };
  }

  /** The entity's words stay selected, so that a digit can give them another type. */
  #removeAndSelect(entity) {
    const anchor = this.#words.findIndex((word) => overlaps(word, entity));
    const focus = this.#words.findLastIndex((word) => overlaps(word, entity));
    this.#selection = anchor < 0 ? null : { anchor, focus, isExtended: true };
    this.setEntities(this.entities.filter((each) => each !== entity));
  }

  /** The word that is nearest to a point on the screen, preferring words on the same line. */
  #wordNear(x, y) {
    let [nearest, shortest] = [0, Infinity];
    for (let word = 0; word < this.#words.length; word++) {
      const { left, right, top, bottom } = this.#pieceOf(word).getBoundingClientRect();
      const distance = Math.max(left - x, x - right, 0) + 1000 * Math.max(top - y, y - bottom, 0);
      if (distance < shortest) [nearest, shortest] = [word, distance];
    }
    return nearest;
  }

  #pieceOf(word) {
    return this.#pieces.get(this.#words[word][0]);
  }

  #draw() {
    this.node.replaceChildren(
      markedText(this.#text, this.entities, this.types, this.#words.flat()),
    );
    this.#pieces = new Map([...this.node.querySelectorAll("span")].map((n) => [n.start, n]));
    this.#drawSelection();
  }

  #drawSelection() {
    const span = this.selectedSpan ?? [0, 0];
    for (const piece of this.#pieces.values()) {
      piece.classList.toggle("selected", contains(span, [piece.start, piece.end]));
    }
    this.onChange();
  }
}
