// On pages without the editor, this delivers the edits that were still waiting when the annotator left it.
import { Outbox } from "./outbox.js";

export default function (component) {
  const host = component.parentElement;
  if (host.outbox && host.outbox.scope !== component.data.scope) host.outbox = host.outbox.close();
  const first = !host.outbox;
  host.outbox ??= new Outbox(component.data.scope);
  host.outbox.receive(component);
  if (first && component.data.mustReport && !host.outbox.awaited) host.outbox.send();
  return () => {
    host.outbox?.close();
    delete host.outbox;
  };
}
