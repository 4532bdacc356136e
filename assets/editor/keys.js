// The keyboard.
import { h, kbd } from "./dom.js";

const SHORTCUTS = {
  j: (editor) => editor.move(1),
  k: (editor) => editor.move(-1),
  z: (editor) => editor.undo(),
  Enter: (editor) => editor.acceptRest(),
};
// Streamlit would rerun the page or offer to clear its caches.
const STREAMLIT_KEYS = ["r", "c"];

/** What a key press does, if it is meant for the editor. */
export function actionFor(event, editor) {
  const target = event.composedPath()[0];
  const typing = target.isContentEditable || target.matches?.("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing || event.isComposing || event.altKey || target.closest?.("dialog, [role=dialog], [role=listbox]")) return null;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey ? SHORTCUTS.z : null;
  // A control that the keyboard reached keeps its own Enter.
  if (key === "Enter" && editor.tabbed && target.matches?.("button, a, summary, [role=button]")) return null;
  if (STREAMLIT_KEYS.includes(key)) return () => {};
  // Holding Enter down must not accept one document after another unread.
  if (key === "Enter" && event.repeat) return () => {};
  // The digit row gives other characters on some layouts.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? key;
  const label = editor.data.scheme.labels.find((candidate) => candidate.key === digit);
  return SHORTCUTS[key] ?? (label && (() => editor.setLabel(label.name)));
}

export function keyHints(scheme) {
  const labelKeys = scheme.labels.map((label) => label.key).filter(Boolean);
  const hints = [[["j", "k"], "move"], [labelKeys, "label"], [["z"], "undo"], [["⏎"], "accept the rest"]];
  const signs = ["? to check", "↓ imported", "✓ accepted", "✎ corrected", "● a vote for this label", "◆ for another"];
  return [
    h("div", {}, hints.map(([keys, meaning]) => h("span", {}, keys.map(kbd), ` ${meaning}`))),
    h("div", {}, signs.map((sign) => h("span", {}, sign))),
  ];
}
