// Streamlit drops component values that come quickly one after another. So the browser keeps every item,
// and sends them all again until Python acknowledges them. Edits also wait in localStorage, which outlives
// a reload or a change of page.

const RESEND_MS = 1000;
const CHECK_MS = 125;
const OVERDUE_MS = 2500;

const itemId = (item) => `${item.client}:${item.sequence}`;

/** Storage may be full or forbidden; the items in memory are still sent. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export class Outbox {
  constructor(scope, onChange = () => {}) {
    this.scope = scope;
    this.prefix = `atc-outbox:${scope}:`;
    this.onChange = onChange;
    // crypto.randomUUID is missing on plain HTTP.
    this.client = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.sequence = 0;
    this.tick = 0;
    this.sentAt = 0;
    this.awaited = false;
    this.items = withStorage((storage) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(this.prefix))
        .map((key) => JSON.parse(storage.getItem(key)))
        .sort((a, b) => a.time.localeCompare(b.time) || a.sequence - b.sequence),
    ) ?? [];
    this.timer = setInterval(() => this.sendIfDue(), CHECK_MS);
  }

  add(fields, lasting = true) {
    const item = { ...fields, client: this.client, sequence: ++this.sequence, time: new Date().toISOString() };
    this.items.push(item);
    if (lasting) withStorage((storage) => storage.setItem(this.prefix + itemId(item), JSON.stringify(item)));
    // After the paint: sending makes Streamlit render.
    requestAnimationFrame(() => setTimeout(() => this.sendIfDue()));
  }

  /** A name for a new component that no other tab or browser will choose. */
  freshKey() {
    return `N${this.client}-${this.sequence + 1}`;
  }

  /** Called with each answer from Python. While it is busy, `poll` says how soon to ask for its progress. */
  receive(data, setStateValue) {
    this.setStateValue = setStateValue;
    this.poll = data.poll;
    this.holds = data.version;
    const acknowledged = new Set(data.acknowledged);
    for (const id of acknowledged) withStorage((storage) => storage.removeItem(this.prefix + id));
    this.items = this.items.filter((item) => !acknowledged.has(itemId(item)));
    if (data.answers === this.stamp) this.awaited = false;
    this.sendIfDue();
  }

  /** For an answer that could not be used. */
  askAgain(setStateValue) {
    this.setStateValue = setStateValue;
    this.holds = null;
    this.send();
  }

  sendIfDue() {
    const waited = performance.now() - this.sentAt;
    const due = this.awaited ? waited > RESEND_MS : this.items.length || (this.poll && waited > this.poll);
    if (due) this.send();
    if (this.overdue) this.onChange();
  }

  send() {
    this.sentAt = performance.now();
    this.awaited = true;
    this.setStateValue("message", { scope: this.scope, holds: this.holds, stamp: (this.stamp = `${this.client}:${++this.tick}`), items: this.items });
  }

  get unsaved() {
    return this.items.filter((item) => item.edit);
  }

  get overdue() {
    return this.unsaved.some((item) => Date.now() - Date.parse(item.time) > OVERDUE_MS);
  }

  close() {
    clearInterval(this.timer);
  }
}
