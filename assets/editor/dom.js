/** Builds an element. Strings become text nodes, so a user's text is never read as markup. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(3).filter((child) => child || child === 0));
  return element;
}

const painted = new WeakMap();

/** Refills an element only when `inputs` changed, and keeps the keyboard focus on the control with its name. */
export function refill(element, inputs, build) {
  const signature = JSON.stringify(inputs);
  if (painted.get(element) === signature) return;
  painted.set(element, signature);
  const focused = element.getRootNode().activeElement;
  const name = element.contains(focused) && focused.getAttribute("name");
  element.replaceChildren(...[build()].flat(3).filter(Boolean));
  if (name) element.querySelector(`[name="${CSS.escape(name)}"]`)?.focus({ preventScroll: true });
}

export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key);

export const percent = (share) => `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%`;
