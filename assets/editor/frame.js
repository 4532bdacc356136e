// Corrections to Streamlit's own page, which it has no settings for.

/** Python adds the project to each page's address. As a new history entry, that would trap the Back button. */
export function keepBackButtonWorking() {
  if (history.pushState.knowsProjects) return;
  const push = history.pushState.bind(history);
  const withoutProject = (address) => {
    const url = new URL(address, location.href);
    url.searchParams.delete("project");
    return url.href;
  };
  history.pushState = (state, title, address) =>
    withoutProject(address) === withoutProject(location.href) ? history.replaceState(state, title, address) : push(state, title, address);
  history.pushState.knowsProjects = true;
}

/** The editor works on without the server, so the dialog that reports a lost connection must not cover it. */
export function dismissConnectionDialog(afterwards) {
  const observer = new MutationObserver(() => {
    for (const dialog of document.querySelectorAll("[role=dialog]")) {
      if (!dialog.textContent.startsWith("Connection error") && !dialog.querySelector("h2, [slot=title]")?.textContent.startsWith("Connection error")) continue;
      dialog.querySelector("button[aria-label=Close]")?.click();
      requestAnimationFrame(afterwards);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true });
  return observer;
}

/** A new session learns the tab's project from the address, so it must start before a link changes that. */
export function whenReconnected(react) {
  const app = document.querySelector("[data-testid=stApp]");
  const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && react());
  if (app) observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return observer;
}
