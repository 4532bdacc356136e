// Keeps a tab in its project, which its address names, and its changes when it leaves a page. It is on every page.

const REPEAT_MS = 2000;
const PAGE_LINKS = "a[data-testid=stSidebarNavLink], a[data-testid=stPageLink-NavLink]";

/** Python adds the project to each page's address. As a new history entry, that would trap the Back button. */
function keepBackButtonWorking() {
  if ("knowsProjects" in history.pushState) return;
  const push = history.pushState.bind(history);
  const withoutProject = (address) => {
    const url = new URL(address, location.href);
    url.searchParams.delete("project");
    return url.href;
  };
  history.pushState = (state, title, address) =>
    withoutProject(address) === withoutProject(location.href) ? history.replaceState(state, title, address) : push(state, title, address);
  Object.assign(history.pushState, { knowsProjects: true });
}

/** A new session learns the tab's project from the address, so it must start before a link changes that. */
function whenReconnected(react) {
  const app = document.querySelector("[data-testid=stApp]");
  const observer = new MutationObserver(() => app.getAttribute("data-test-connection-state") === "CONNECTED" && react());
  if (app) observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return observer;
}

/**
 * Streamlit forgets a page's widgets on leaving it, also a change that Python has not yet seen.
 * So once the page has been touched, a link to another waits for an answer from Python.
 * @param {(then: () => void) => void} ask
 * @param {AbortSignal} signal
 */
function holdLinksUntilHeard(ask, signal) {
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
  for (const type of ["click", "input"]) document.addEventListener(type, watch, { capture: true, signal });
}

export default function ({ parentElement: host, data: [data], setStateValue }) {
  keepBackButtonWorking();
  // A message starts a whole run, where a new session ignores those of a fragment such as the editor.
  // Streamlit may drop one, so it is repeated until Python has heard it.
  host.send = () => setStateValue("message", Date.now());
  const ask = (then) => {
    Object.assign(host, { asked: Date.now(), onHeard: then });
    clearInterval(host.timer);
    host.timer = setInterval(() => host.send(), REPEAT_MS);
    host.send();
  };
  if (data.heard >= host.asked) {
    clearInterval(host.timer);
    setTimeout(host.onHeard ?? (() => {}));
    host.onHeard = null;
  }
  if (!host.listening) {
    host.listening = new AbortController();
    host.observer = whenReconnected(() => ask(host.onHeard));
    holdLinksUntilHeard(ask, host.listening.signal);
  }
  return () => {
    clearInterval(host.timer);
    host.observer.disconnect();
    host.listening = host.listening?.abort();
  };
}
