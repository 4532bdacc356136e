// The keyboard. One table gives both the shortcuts and the list that `?` shows.
import { h, kbd } from "./dom.js";
/** @import { Editor } from "./editor.js" */

const KEYS = {
  Move: [
    [["j", "k"], "Next or previous component", (editor, key) => editor.move(key === "j" ? 1 : -1)],
    [["n"], "Next doubtful label or link, the least sure first", (editor) => editor.nextDoubtful()],
    [["g"], "Between the text and the argument map", (editor) => editor.showTab(editor.data.tabs[editor.showsMap ? 0 : 1])],
    [["Enter"], "Accept the rest and go on", ({ accepting }) => accepting.rest()],
    [["p"], "Accept this paragraph", ({ accepting }) => accepting.paragraph()],
    [["o"], "Accept this component", ({ accepting }) => accepting.component()],
    [["l"], "Skip this document for later", ({ edits }) => edits.skip()],
  ],
  Spans: [
    [["v"], "Select a word. Then ← → step by word, ↑ ↓ by sentence, and Shift extends", (editor) => editor.startSelecting()],
    [["a"], "Add the selection; a label’s number adds it with that label", ({ edits }) => edits.add()],
    [["e"], "Give the component the selection’s edges", ({ edits }) => edits.resize()],
    [["x"], "Split the component before the selection", ({ edits }) => edits.split()],
    [["[", "]"], "Move the start by a word", ({ edits }, key) => edits.nudge("start", key === "]" ? 1 : -1)],
    [[",", "."], "Move the end by a word", ({ edits }, key) => edits.nudge("end", key === "." ? 1 : -1)],
    [["w"], "Let edges go to any character, or snap them to words again", (editor) => editor.toggleExact()],
    [["m"], "Merge with the next component", ({ edits }) => edits.merge()],
    [["d", "Delete"], "Delete the component", ({ edits }) => edits.remove()],
  ],
  Layout: [
    [["b"], "Start a paragraph at the selection or the component’s sentence, or take that break away", ({ blocks }) => blocks.toggleBreak()],
    [["h"], "Mark the block as body or not", ({ blocks }) => blocks.toggleBody()],
  ],
  Argument: [
    [["s"], "Next stance", ({ linkEdits }) => linkEdits.cycleAttribute()],
    [["r"], "Link: go to the target, then press the relation’s number, or 0 to unlink", ({ linkEdits }) => linkEdits.start()],
    [["t"], "Next type of relation", ({ linkEdits }) => linkEdits.cycleType()],
    [["!"], "Remove the lines that break a rule", ({ edits }) => edits.mend()],
  ],
  Other: [
    [["z", "y"], "Undo, redo", ({ edits }, key) => (key === "z" ? edits.undo() : edits.redo())],
    [["c"], "Write a note", (editor) => editor.panel.tools.editNote()],
    [["f"], "Flag the component", ({ edits }) => edits.flag()],
    [["Escape"], "Drop the selection or the link", (editor) => editor.clearSelection()],
    [["?"], "This list", (editor) => editor.help.showModal()],
  ],
};
const REDIRECTING = "Link: then press a target’s letter, from a for the likeliest, or 0 for none. + keeps the present link too";
const SHORTCUTS = new Map(Object.values(KEYS).flatMap((rows) => rows.flatMap(([keys, , action]) => keys.map((key) => [key, action]))));
const ARROWS = { ArrowLeft: ["word", -1], ArrowRight: ["word", 1], ArrowUp: ["sentence", -1], ArrowDown: ["sentence", 1] };
const PUNCTUATION = { BracketLeft: "[", BracketRight: "]", Comma: ",", Period: "." };
// Held down, these would go through one document or component after another unread.
const ONCE = ["Enter", "p", "l", "d", "Delete", "m", "b", "h"];

/**
 * What a key press does, if it is meant for the editor.
 * @returns {((() => void) & {leaves?: boolean, undoes?: boolean}) | null}
 */
export function actionFor(event, /** @type {Editor} */ editor) {
  const [target] = event.composedPath();
  const typing = target.isContentEditable || target.matches?.("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing || event.isComposing || target.closest?.("dialog, [role=dialog], [role=listbox], [role=menu]")) return null;
  const key = latinKey(event);
  // Many layouts type brackets with Alt or AltGr.
  if ((event.ctrlKey || event.metaKey || event.altKey) && !(/[[\]]/.test(key) && (event.altKey || event.getModifierState("AltGraph")))) {
    if (event.altKey || !["z", "y"].includes(key)) return null;
    return shortcut(event.shiftKey ? "y" : key, editor);
  }
  // A control that the keyboard reached keeps its own Enter.
  if (key === "Enter" && editor.tabbed && target.matches?.("button, a, summary, [role=button]")) return null;
  if (event.repeat && ONCE.includes(key)) return Object.assign(() => {}, { leaves: true });
  // The digit row gives other characters on some layouts. The keypad gives digits only with NumLock.
  const digit = SHORTCUTS.has(key) ? null : (/^Digit(\d)$/.exec(event.code)?.[1] ?? key);
  if (editor.linking) return linkAction(key, digit, editor);
  if (editor.selection && ARROWS[key]) return () => editor.stepSelection(...ARROWS[key], event.shiftKey);
  const label = editor.data.scheme.labels.find((candidate) => candidate.key === digit);
  if (label) return () => editor.edits.label(label.name);
  return SHORTCUTS.has(key) ? shortcut(key, editor) : null;
}

function shortcut(key, /** @type {Editor} */ editor) {
  return Object.assign(() => SHORTCUTS.get(key)(editor, key), { leaves: ["Enter", "l"].includes(key), undoes: key === "z" });
}

/** On a keyboard for another script, a key stands for the Latin one in its place. */
function latinKey({ key, code }) {
  if (/^[\p{Script=Latin}\p{ASCII}]/u.test(key) || !/[\p{L}\p{M}]/u.test(key)) return key.length === 1 ? key.toLowerCase() : key;
  return /^Key([A-Z])$/.exec(code)?.[1].toLowerCase() ?? PUNCTUATION[code] ?? key;
}

function linkAction(key, digit, /** @type {Editor} */ editor) {
  const { linkEdits, linking } = editor;
  const target = linking.offered?.find(({ letter }) => letter === key)?.key;
  const type = editor.data.scheme.relations[Number(digit) - 1]?.name;
  if (key === "+" && linking.offered) return () => linkEdits.change({ further: !linking.further });
  if (target || key === "Enter") return () => linkEdits.finish(undefined, target);
  if (type) return () => linkEdits.chooseType(type);
  if (digit === "0") return () => linkEdits.finish(null);
  if (["Escape", "r"].includes(key)) return () => linkEdits.cancel();
  if (["j", "k", "g", "?"].includes(key)) return () => SHORTCUTS.get(key)(editor, key);
  // Also keeps Streamlit from acting on its own keys.
  return SHORTCUTS.has(key) ? () => {} : null;
}

const labelKeys = (scheme) => scheme.labels.map((label) => label.key).filter(Boolean);

export function keyList(/** @type {Scheme} */ scheme, linked, close) {
  const groups = { ...KEYS, Move: [[labelKeys(scheme), "Label the focused component"], ...KEYS.Move] };
  const row = ([keys, meaning]) => [h("dt", {}, keys.map((key) => h("kbd", {}, key))), h("dd", {}, linked && keys[0] === "r" ? REDIRECTING : meaning)];
  return [
    h("header", {}, h("h2", {}, "Keys"), h("button", { class: "button", onclick: close }, "Close")),
    h("div", {}, Object.entries(groups).map(([title, rows]) => h("section", {}, h("h3", {}, title), h("dl", {}, rows.map(row))))),
  ];
}

export function keyHints(/** @type {Scheme} */ scheme, linked, showAll) {
  const ofLinks = [scheme.attributes.length && [["s"], scheme.attributes[0].name.toLowerCase()], scheme.relations.length && [["r"], "link"], [["p"], "accept the paragraph"]].filter(Boolean);
  const hints = [[["j", "k"], "move"], [["n"], "next doubtful"], [labelKeys(scheme), "label"], ...(linked ? ofLinks : []), [["z"], "undo"], [["⏎"], "accept the rest"]];
  const signs = ["? to check", "↓ imported", "✓ accepted", "✎ corrected", "● a vote for this label", "◆ for another", ...(linked ? ["↻ redone after your correction"] : [])];
  return [
    h("div", {}, hints.map(([keys, meaning]) => h("span", {}, keys.map(kbd), ` ${meaning}`)), h("button", { onclick: showAll }, kbd("?"), " all keys")),
    h("div", {}, signs.map((sign) => h("span", {}, sign))),
  ];
}
