// Inserts rendered templates into the document.
import { type Content, html } from "./html.ts";

export function setContent(element: Element, content: Content): void {
  element.innerHTML = html`${content}`.markup;
}

/** Returns the first descendant of `root` that matches `selector`. Throws if the template lacks it. */
export function getElement<Type extends Element = HTMLElement>(root: ParentNode, selector: string): Type {
  const element = root.querySelector<Type>(selector);
  if (!element) throw new Error(`No element matches ${selector}`);
  return element;
}

/** Calls `listener` for each click on a current or future descendant of `root` that matches `selector`. */
export function addClickListener(root: HTMLElement, selector: string, listener: (element: HTMLElement) => void): void {
  root.addEventListener("click", ({ target }) => {
    const element = target instanceof Element && target.closest<HTMLElement>(selector);
    if (element) listener(element);
  });
}
