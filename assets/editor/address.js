// Keeps a tab in its project, which its address names. It is on every page.

const REPEAT_MS = 2000;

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

export default function ({ parentElement: host, data: [data], setStateValue }) {
  keepBackButtonWorking();
  // A message starts a whole run, where a new session ignores those of a fragment such as the editor.
  // Streamlit may drop one, so it is repeated until Python has heard it.
  host.ask = () => setStateValue("message", Date.now());
  if (data.heard >= host.reconnected) clearInterval(host.timer);
  host.observer ??= whenReconnected(() => {
    host.reconnected = Date.now();
    clearInterval(host.timer);
    host.timer = setInterval(() => host.ask(), REPEAT_MS);
    host.ask();
  });
  return () => {
    clearInterval(host.timer);
    host.observer = host.observer?.disconnect();
  };
}
