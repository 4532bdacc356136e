// Streamlit has no setting that keeps its dialog about a lost connection away.

/** The editor works on without the server, so the dialog that reports a lost connection must not cover it. */
export function dismissConnectionDialog(afterwards) {
  const observer = new MutationObserver(() => {
    for (const dialog of document.querySelectorAll("[role=dialog]")) {
      if (!dialog.textContent.startsWith("Connection error") && !dialog.querySelector("h2, [slot=title]")?.textContent.startsWith("Connection error")) continue;
      /** @type {HTMLElement} */ (dialog.querySelector("button[aria-label=Close]"))?.click();
      requestAnimationFrame(afterwards);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true });
  return observer;
}
