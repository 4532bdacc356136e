// Turns what the annotator does with attributes and relations into edits for Python.
import { RELATIONS } from "./links.js";
/** @import { Editor } from "./editor.js" */

export class LinkEdits {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
  }

  /** Through the values of the first attribute that fits the label. Where links are not suggested, then none. */
  cycleAttribute(name = undefined) {
    const { focused, data, view, edits } = this.editor;
    const rule = data.scheme.attributes.find((each) => (name ? each.name === name : each.on.includes(focused?.label))) ?? (name ? null : data.scheme.attributes[0]);
    if (!rule || !focused) return;
    const values = rule.values.length ? rule.values : [""];
    const afterLast = view.linked && values.length > 1 ? values[0] : null;
    edits.on("attribute", { name: rule.name, value: values[values.indexOf(focused.attributes[rule.name]) + 1] ?? afterLast });
  }

  cycleType() {
    const { editor } = this;
    const { focused, links } = editor;
    const [relation] = focused?.relations ?? [];
    if (!relation) return editor.complain("This component has no relation yet. Press r to make one.");
    const target = editor.find(relation.target);
    const types = links.typesBetween(focused, target);
    const type = types[(types.indexOf(relation.type) + 1) % types.length];
    if (type) this.relate(focused, target, type, { from: target.key });
  }

  /** Where links are suggested, letters then stand for targets, and the link takes the place of `from`. */
  start({ type = undefined, from = undefined, further = false } = {}) {
    const { editor } = this;
    const { focused, view, data } = editor;
    if (!focused || !data.scheme.relations.length) return;
    if (!view.linked) editor.linking = { source: focused.key, type: type ?? data.scheme.relations[0].name };
    // Also where no link is allowed, or the target’s letter would be taken for a shortcut.
    else editor.linking = { source: focused.key, type, from, further, offered: editor.links.offered(focused) };
    editor.paint();
  }

  change(fields) {
    this.editor.linking = { ...this.editor.linking, ...fields };
    this.editor.paint();
  }

  /** With the focus on a target, that makes the link. Before, it only sets the type. */
  chooseType(type) {
    const { linking, focusKey } = this.editor;
    if (linking.offered && focusKey === linking.source) this.change({ type });
    else this.finish(type);
  }

  /** Links to that target, or to the focused component. A null type removes the relation. The focus goes back to the source. */
  finish(type = this.editor.linking.type, key = this.editor.focusKey) {
    const { editor } = this;
    const { linking } = editor;
    const [source, target] = [editor.find(linking.source), editor.find(key)];
    this.cancel();
    if (!source || !target) return;
    if (target !== source) this.relate(source, target, type === undefined ? editor.links.typeFor(source, target) : type, linking);
    else if (type === null && linking.offered) this.unlink(source, linking.from);
  }

  cancel() {
    const { source } = this.editor.linking;
    this.editor.linking = null;
    this.editor.focus(source);
  }

  /** Removes the source's relation to `from`, or else its first. With none, it confirms that there is none. */
  unlink(/** @type {ComponentView} */ source, from = source.relations[0]?.target) {
    if (from) this.relate(source, this.editor.find(from), null, { from });
    else if (this.editor.view.link_kinds.includes(RELATIONS)) this.editor.accepting.confirm([source]);
  }

  /** Of several relations, only that to `from` gives way. A `further` link replaces none. */
  relate(/** @type {ComponentView} */ source, /** @type {ComponentView} */ target, type, { from = undefined, further = false } = {}) {
    const { editor } = this;
    const group = editor.outbox.freshKey();
    const send = (other, fields) => editor.edit({ kind: "relation", component: source.key, target: other.key, ...fields }, [source, other], undefined, group);
    if (!editor.view.linked) return void send(target, { type });
    const single = source.relations.length < 2;
    const replaced = further || type === null ? undefined : (from ?? (single ? source.relations[0]?.target : undefined));
    const staying = source.relations.filter((relation) => ![replaced, target.key].includes(relation.target));
    const state = source.links[RELATIONS];
    // A suggestion is no line yet, so it would not stay beside the new one.
    if (staying.length && state?.source === "suggested" && !state.decided) send(editor.find(staying[0].target), { type: staying[0].type, alone: single });
    send(target, { type, alone: !staying.length });
    if (staying.length && replaced && replaced !== target.key) send(editor.find(replaced), { type: null });
  }
}
