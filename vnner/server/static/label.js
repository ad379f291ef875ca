// The labelling page: fetches records, saves answers, and connects the controls.

import { request } from "./api.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { History } from "./history.js";
import { listenForShortcuts } from "./keys.js";
import { markedText, outlineDifferences } from "./marks.js";
import { describeError, say, translatePage } from "./messages.js";
import { drawProgress } from "./progress.js";
import { addType, DIGITS, drawTypeBar, listenForTypeName } from "./types.js";

const STATUS_INTERVAL_MS = 1000;

// The server keeps a record for each tab, so two tabs get different ones and a reload the same.
const tab = (sessionStorage.tab ??= Math.random().toString(36).slice(2));
const main = document.querySelector("main");
const editor = new Editor(byId("text"), drawControls);
const answerList = new History((id) => run(() => open(id)));
const drafts = new Map(); // The unsaved entities of records that the user has moved away from.
const savedAnswers = []; // Each is the record `before` and `after` an answer, for undoing it.
let record = null; // The record on the screen, as the server last gave it.
let status = null;

/**
 * Runs an action, and shows its failure. The edits on the screen survive a failure.
 * While an action waits for the server, others are ignored: they were meant for the old record.
 */
async function run(action) {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = true;
  try {
    notify("");
    await action();
  } catch (error) {
    if (isDisconnection(error)) showDisconnection(error);
    else notify(describeError(error));
  } finally {
    main.ariaBusy = false;
  }
}

function notify(message) {
  byId("notice").textContent = message;
}

const isDisconnection = (error) => [0, 401].includes(error.status);

function showDisconnection(error) {
  byId("problem").textContent = describeError(error);
  byId("learner").hidden = true;
}

// Records and answers

/** Opens an earlier record, or without an id the next one to answer. */
async function open(id) {
  const path = id ? `api/records/${id}` : "api/next";
  show(await request("GET", path, { query: { tab } }));
}

function show(next) {
  if (record && editor.entities !== record.entities) drafts.set(record.id, editor.entities);
  record = next;
  byId("record").hidden = !record;
  byId("finished").hidden = Boolean(record);
  document.activeElement.blur();
  if (!record) return;
  editor.show(record.text, record.words, drafts.get(record.id) ?? record.entities);
  drafts.delete(record.id);
  byId("number").textContent = `#${record.number}`;
  byId("source").textContent = record.source ?? "";
  byId("kind").textContent = say(kindOf(record));
  byId("record").dataset.kind = kindOf(record);
  byId("record").scrollIntoView({ block: "nearest" });
}

function kindOf({ skipped, answered, test, entities }) {
  if (answered) return skipped ? "skippedRecord" : "savedRecord";
  if (status.review) return "suspectRecord";
  return test ? "testRecord" : entities.length ? "suggestedRecord" : "newRecord";
}

function save({ id, version }, entities, skip) {
  return request("PUT", `api/records/${id}`, { query: { version, skip }, body: entities });
}

async function answer(skip) {
  if (!record) return;
  try {
    savedAnswers.push({ before: record, after: await save(record, editor.entities, skip) });
  } catch (error) {
    // The user has now been told of the other answer, so a second try may replace it.
    if (error.status === 409) record = await request("GET", `api/records/${record.id}`);
    throw error;
  }
  record = { ...savedAnswers.at(-1).after, entities: editor.entities };
  await open();
  refreshPanels();
}

/** Undoes the last edit of this record, or else the last answer. */
async function undo() {
  if (record && editor.canUndo) return editor.undo();
  if (!savedAnswers.length) return;
  const { before, after } = savedAnswers.at(-1);
  try {
    if (before.answered) {
      show(await save(after, before.entities, before.skipped));
    } else {
      const query = { version: after.version, tab };
      const reopened = await request("DELETE", `api/records/${after.id}`, { query });
      drafts.set(after.id, after.entities);
      show(reopened);
    }
  } catch (error) {
    if (error.status !== 409) throw error; // The next try must undo this same answer.
    notify(say("notUndone"));
  }
  savedAnswers.pop();
  if (record) drawControls();
  refreshPanels();
}

async function goBack() {
  const query = { count: 1 };
  const id = record ? record.previous : (await request("GET", "api/history", { query }))[0]?.id;
  if (id) await open(id);
}

async function goForward() {
  if (record?.answered) await open(record.next);
}

// Types

function applyType(type) {
  if (!type || !record) return;
  if (editor.selectedSpan) editor.labelSelection(type);
  else notify(say("selectFirst"));
}

/** Finds or adds the type that was typed, and gives it to the selected words. */
async function submitType(name) {
  const known = editor.types.find((type) => type.toLowerCase() === name.toLowerCase());
  if (!known) {
    await addType(name);
    await refreshStatus();
    if (status.labelled) notify(say("typeAdded", name));
  }
  if (editor.selectedSpan) applyType(known ?? name);
}

// The rest of the page

function drawControls() {
  byId("undo").disabled = !editor.canUndo && !savedAnswers.length;
  byId("previous").disabled = !record.previous;
  byId("next").disabled = !record.answered;
  byId("nesting").checked = editor.allowsNesting;
  if (!record.suggested) return;
  byId("suggested").replaceChildren(markedText(record.text, record.suggested, editor.types));
  outlineDifferences(editor.node, record.suggested);
  outlineDifferences(byId("suggested"), editor.entities);
}

function drawStatus(latest) {
  // Redrawing an unchanged panel would close its tooltips.
  if (JSON.stringify(latest) === JSON.stringify(status)) return;
  status = latest;
  const types = status.types.map((type) => type.name);
  if (types.length !== editor.types.length || !types.length) {
    drawTypeBar(types, (type) => run(() => applyType(type)));
  }
  editor.types = answerList.types = types;
  document.body.classList.toggle("review", status.review);
  document.title = `${status.project} · vnner`;
  byId("project").textContent = status.project;
  byId("command").textContent = status.command;
  drawProgress(status);
}

async function refreshStatus() {
  try {
    drawStatus(await request("GET", "api/status"));
    byId("problem").textContent = status.error ? say("backgroundError", status.error) : "";
    byId("learner").hidden = false;
  } catch (error) {
    showDisconnection(error);
  }
}

function refreshPanels() {
  refreshStatus();
  answerList.refresh();
}

function toggleNesting() {
  editor.allowsNesting = byId("nesting").checked = !editor.allowsNesting;
}

const actions = {
  accept: () => run(() => answer(false)),
  skip: () => status.review || run(() => answer(true)),
  undo: () => run(undo),
  previous: () => run(goBack),
  next: () => run(goForward),
  adopt: () => run(() => record?.suggested && editor.setEntities(record.suggested)),
  nesting: toggleNesting,
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", (event) => {
    // The second click of a double click would answer a record that nobody has seen.
    if (event.detail < 2 || !["accept", "skip"].includes(id)) action();
  });
}

const edit = (change) => (event) => record && run(() => change(event.shiftKey));
listenForShortcuts({
  ...Object.fromEntries(DIGITS.map((digit, n) => [digit, edit(() => applyType(editor.types[n]))])),
  ArrowLeft: edit((extend) => editor.moveByWords(-1, extend)),
  ArrowRight: edit((extend) => editor.moveByWords(1, extend)),
  ArrowUp: edit((extend) => editor.moveByLines(-1, extend)),
  ArrowDown: edit((extend) => editor.moveByLines(1, extend)),
  Home: edit((extend) => editor.moveByWords(-Infinity, extend)),
  End: edit((extend) => editor.moveByWords(Infinity, extend)),
  Backspace: edit(() => editor.removeSelected()),
  Delete: edit(() => editor.removeSelected()),
  Escape: edit(() => editor.deselect()),
  Enter: actions.accept,
  s: actions.skip,
  z: actions.undo,
  "Ctrl+z": actions.undo,
  p: actions.previous,
  n: actions.next,
  m: actions.adopt,
  l: actions.nesting,
  t: () => byId("type-name").focus(),
  "/": () => byId("search").focus(),
});

listenForTypeName((name) => run(() => submitType(name)));
byId("suggested").addEventListener("click", (event) => {
  const entity = event.target.closest("mark")?.entity;
  if (entity) run(() => editor.add(entity));
});
document.addEventListener("copy", (event) => {
  if (!editor.selectedText || getSelection().toString()) return;
  event.clipboardData.setData("text/plain", editor.selectedText);
  event.preventDefault();
});
// A restarted command has a new token, and pasting its address changes nothing but the hash.
window.addEventListener("hashchange", () => location.reload());

translatePage();
await refreshStatus();
main.ariaBusy = false;
if (status) {
  await run(open);
  answerList.refresh();
  setInterval(refreshStatus, STATUS_INTERVAL_MS);
}
