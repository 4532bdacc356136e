// Accepting what is on screen: one component, its paragraph, or the whole document.
import { questionName, splitAnswer } from "./links.js";
import { steers } from "./moves.js";
import { itemId } from "./outbox.js";
/** @import { Editor } from "./editor.js" */

export class Accepting {
  /** @type {{id: number, decision: string} | undefined} An Enter that waits for the model's redo. */
  waiting;

  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
  }

  /** The edit for what these components show and is undecided, and the components that it is about. */
  painted(/** @type {ComponentView[]} */ components) {
    const { view, outbox } = this.editor;
    const open = components.flatMap(({ key, links }) => view.link_kinds.filter((kind) => !links[kind]?.decided).map((kind) => ({ name: questionName(key, kind), answers: links[kind]?.answers ?? [] })));
    // A link is accepted with the labels at both its ends.
    const ends = new Set([...components.map(({ key }) => key), ...open.flatMap(({ answers }) => answers.map((answer) => splitAnswer(answer).target))]);
    const about = view.components.filter(({ key }) => ends.has(key));
    const labels = Object.fromEntries(about.filter(({ decided }) => !decided).map(({ key, label }) => [key, label]));
    const early = view.steered && (view.busy || outbox.items.some((item) => item.document_id === view.id && steers(item)));
    return { about, edit: { kind: "accept", labels, links: Object.fromEntries(open.map(({ name, answers }) => [name, answers])), link_kinds: view.link_kinds, early } };
  }

  isOpen(/** @type {ComponentView} */ { decided, links }) {
    return !decided || this.editor.view.link_kinds.some((kind) => links[kind] && !links[kind].decided);
  }

  /** True, after saying so, if some of them have no label to accept. */
  lackLabels(/** @type {ComponentView[]} */ components) {
    const unlabelled = components.filter((component) => !component.label);
    if (!unlabelled.length) return false;
    this.editor.focus(unlabelled[0].key);
    this.editor.complain(`${unlabelled.length} of the components ${unlabelled.length > 1 ? "have" : "has"} no label yet. Label every one first.`);
    return true;
  }

  confirm(/** @type {ComponentView[]} */ components) {
    const { editor } = this;
    if (editor.data.model.jury || this.lackLabels(components)) return false;
    const { edit, about } = this.painted(components);
    if (components.some((component) => this.isOpen(component))) editor.edit({ ...edit, finishing: false }, about);
    return true;
  }

  component() {
    if (this.editor.focused) this.confirm([this.editor.focused]);
  }

  /** Accepts the focused component's paragraph, and goes on to the next. */
  paragraph() {
    const { editor } = this;
    const { focused, view } = editor;
    if (!focused) return;
    const blockOf = ({ fragments }) => view.blocks.findLastIndex(({ start, kind }) => kind === "paragraph" && start <= fragments[0][0]);
    const block = blockOf(focused);
    const next = view.components.find((component) => blockOf(component) > block);
    if (this.confirm(view.components.filter((component) => blockOf(component) === block)) && next) editor.focus(next.key);
  }

  rest() {
    const { editor } = this;
    if (editor.loading || this.waiting || editor.isHasty()) return;
    const { components, finished, busy, id } = editor.view;
    if (this.lackLabels(components)) return;
    if (editor.data.model.jury) {
      // It is settled once nothing is open. Settling on too few versions takes its own click.
      const disputed = components.find((component) => component.disputes.length);
      if (!disputed) return editor.leave();
      editor.focus(disputed.key);
      return editor.complain("They disagree on this component’s stance or links. Rule on that first.");
    }
    if (busy && !components.length) return editor.complain("The model is still looking for components. Wait for it, or stop it.");
    const { edit, about } = this.painted(components);
    if (finished && !components.some((component) => this.isOpen(component))) return editor.leave();
    const decision = editor.edit(edit, about);
    if (!edit.early || editor.outbox.overdue) return editor.leave(decision);
    this.waiting = { id, decision };
    editor.paint();
  }

  /** Goes on once Python has found that the redo changed nothing, or if it does not answer. */
  resume() {
    const { editor, waiting } = this;
    const unanswered = waiting && editor.outbox.items.some((item) => itemId(item) === waiting.decision);
    if (!waiting || (unanswered && !editor.outbox.overdue && waiting.id === editor.view.id)) return;
    this.waiting = undefined;
    if (waiting.id === editor.view.id && (unanswered || (editor.view.finished && !editor.data.refusal))) editor.leave(waiting.decision);
    else editor.paint();
  }
}
