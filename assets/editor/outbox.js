// Streamlit drops component values that come quickly one after another. So the browser keeps every item,
// and sends them all again until Python acknowledges them. Edits also wait in localStorage, which outlives
// a reload or a change of page.

const RESEND_MS = 1000;
const CHECK_MS = 125;
const OVERDUE_MS = 2500;

export const itemId = (item) => `${item.client}:${item.sequence}`;

/** Storage may be full or forbidden; the items in memory are still sent. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export class Outbox {
  /** @type {OutboxItem[]} */
  items;

  constructor(scope, onChange = () => {}) {
    this.scope = scope;
    this.prefix = `atc-outbox:${scope}:`;
    this.draftPrefix = `atc-draft:${scope}:`;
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
    this.adoptDrafts();
    this.timer = setInterval(() => this.sendIfDue(), CHECK_MS);
  }

  /** An edit that is still being typed. Whoever opens the app next saves it, if this tab never does. */
  keepDraft(fields) {
    const key = this.draftPrefix + this.client;
    withStorage((storage) => (fields ? storage.setItem(key, JSON.stringify(fields)) : storage.removeItem(key)));
  }

  adoptDrafts() {
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter((name) => name.startsWith(this.draftPrefix))) {
        this.add(JSON.parse(storage.getItem(key)));
        storage.removeItem(key);
      }
    });
  }

  add(fields, lasting = true) {
    const item = { ...fields, client: this.client, sequence: ++this.sequence, time: new Date().toISOString() };
    this.items.push(item);
    if (lasting) withStorage((storage) => storage.setItem(this.prefix + itemId(item), JSON.stringify(item)));
    // After the paint: sending makes Streamlit render.
    requestAnimationFrame(() => setTimeout(() => this.sendIfDue()));
    return item;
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
    // Python ignores what was meant for an earlier session, so that need not be waited for.
    if (this.session !== data.session) this.awaited = false;
    this.session = data.session;
    const acknowledged = new Set(data.acknowledged);
    for (const id of acknowledged) withStorage((storage) => storage.removeItem(this.prefix + id));
    this.items = this.items.filter((item) => !acknowledged.has(itemId(item)));
    if (data.answers === this.stamp) this.awaited = false;
    this.sendIfDue();
  }

  /** For an answer that could not be used. */
  askAgain(session, setStateValue) {
    this.session = session;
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
    if (!this.setStateValue) return;
    this.sentAt = performance.now();
    this.awaited = true;
    this.stamp = `${this.client}:${++this.tick}`;
    const { scope, session, holds, stamp, items } = this;
    this.setStateValue("message", { scope, session, holds, stamp, items, now: Date.now() / 1000 });
  }

  get unsaved() {
    return this.items.filter((item) => item.edit);
  }

  get overdue() {
    return this.items.some((item) => (item.edit || item.command.name === "open") && Date.now() - Date.parse(item.time) > OVERDUE_MS);
  }

  close() {
    clearInterval(this.timer);
    this.setStateValue = null;
  }
}
