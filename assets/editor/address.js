// Keeps a tab in its project, which its address names, and its changes when it leaves a page. It is on every page.

const REPEAT_MS = 2000;
const PAGE_LINKS = "a[data-testid=stSidebarNavLink], a[data-testid=stPageLink-NavLink]";

/** Python adds the project to each page's address. As a new history entry, that would trap the Back button. */
function keepBackButtonWorking() {
  const push = history.pushState.bind(history);
  const withoutProject = (address) => {
    const url = new URL(address, location.href);
    url.searchParams.delete("project");
    return url.href;
  };
  history.pushState = (state, title, address) =>
    withoutProject(address) === withoutProject(location.href) ? history.replaceState(state, title, address) : push(state, title, address);
}

/** A new session learns the tab's project from the address, so it must start before a link changes that. */
function whenReconnected(react) {
  const app = document.querySelector("[data-testid=stApp]");
  const observer = new MutationObserver(() => app.getAttribute("data-test-connection-state") === "CONNECTED" && react());
  if (app) observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

/**
 * Streamlit forgets a page's widgets on leaving it, also a change that Python has not yet seen.
 * So once the page has been touched, a link to another waits for an answer from Python.
 * @param {(then: () => void) => void} ask
 */
function holdLinksUntilHeard(ask) {
  let touched = false;
  const watch = (event) => {
    const link = event.target.closest?.(PAGE_LINKS);
    // The editor, in its shadow DOM, has an outbox of its own.
    if (!link) touched ||= event.composedPath()[0] === event.target;
    else if (touched && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      event.stopPropagation();
      ask(() => {
        touched = false;
        const redrawn = [...document.querySelectorAll(PAGE_LINKS)].find((each) => each.textContent === link.textContent);
        (link.isConnected ? link : redrawn)?.click();
      });
    }
  };
  for (const type of ["click", "input"]) document.addEventListener(type, watch, { capture: true });
}

/** Messages to Python. Each starts a whole run, where a new session ignores those of a fragment such as the editor. */
class Messenger {
  constructor() {
    keepBackButtonWorking();
    whenReconnected(() => this.ask(this.onHeard));
    holdLinksUntilHeard((then) => this.ask(then));
  }

  /** Streamlit may drop a message, so it is repeated until Python has heard it. */
  ask(then) {
    const send = () => this.setStateValue("message", Date.now());
    this.asked = Date.now();
    this.onHeard = then;
    clearInterval(this.timer);
    this.timer = setInterval(send, REPEAT_MS);
    send();
  }

  receive({ heard }, setStateValue) {
    this.setStateValue = setStateValue;
    if (!(heard >= this.asked)) return;
    clearInterval(this.timer);
    if (this.onHeard) setTimeout(this.onHeard);
    this.onHeard = undefined;
  }
}

export default function ({ data: [data], setStateValue }) {
  // One for the tab: Streamlit may mount this component anew while a link is waiting.
  (globalThis.atcMessenger ??= new Messenger()).receive(data, setStateValue);
}
