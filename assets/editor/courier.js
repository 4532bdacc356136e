// On pages without the editor, this delivers the edits that were still waiting when the annotator left it.
import { Outbox } from "./outbox.js";

export default function ({ parentElement: host, data: [data], setStateValue }) {
  if (host.outbox && host.outbox.scope !== data.scope) host.outbox = host.outbox.close();
  const first = host.outbox?.session !== data.session;
  host.outbox ??= new Outbox(data.scope);
  host.outbox.receive(data, setStateValue);
  if (first && data.mustReport && !host.outbox.awaited) host.outbox.send();
  return () => {
    host.outbox?.close();
    delete host.outbox;
  };
}
