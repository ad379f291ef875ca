// Keyboard shortcuts. None is a vowel, D, W or a bracket, which Telex keyboards would rewrite.

/** Whether the key belongs to a letter that an input method, such as Telex or VNI, is composing. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * Runs `actions[name](event)` for each key press that is not meant for something else.
 * A name is a digit, a lower-case letter, a key such as "Enter", or such as "Ctrl+z".
 */
export function listenForShortcuts(actions) {
  document.addEventListener("keydown", (event) => {
    if (isComposing(event) || event.altKey) return;
    if (event.target.matches("input:not([type=checkbox])")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.key === "Enter" && event.target.matches("button, summary")) return;
    const action = actions[nameOf(event)];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not answer records that nobody has seen.
    if (!event.repeat || event.key.startsWith("Arrow")) action(event);
  });
  // A clicked control does not take the focus, so Enter still accepts the record.
  document.addEventListener("mousedown", (event) => {
    if (event.target.matches("input:not([type=checkbox])")) return;
    document.activeElement.blur();
    if (event.target.closest("button, label, summary")) event.preventDefault();
  });
}

function nameOf(event) {
  // A digit key counts by its position, because Shift may still be held after selecting.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  return event.ctrlKey || event.metaKey ? `Ctrl+${key}` : key;
}
