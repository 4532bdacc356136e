// Python sends only what has changed since the version that the browser says it holds (atc_core/ui/patches.py).

/** The whole data, or null if `answer` builds on a version that is not `held`. */
export function patched(held, answer) {
  if (!answer.base) return answer;
  if (held?.version === answer.version) return { ...held, ...answer, document: held.document };
  if (held?.version !== answer.base) return null;
  const document = { ...held.document, ...answer.document };
  document.components = document.components.map((component, index) => answer.components?.[index] ?? component);
  return { ...held, ...answer, document };
}
