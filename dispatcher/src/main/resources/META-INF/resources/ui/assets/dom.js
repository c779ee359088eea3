/**
 * Makes an element. Strings become text nodes, never markup, which is what keeps users' text harmless.
 * @param {string} tag with classes, as in `td.number`
 * @param {Props} props attributes; a function is a handler, and `vars` are CSS variables
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  const [name = "div", ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(props)) {
    if (typeof value === "function") {
      Object.assign(element, { [key]: value });
    } else if (typeof value === "object" && value !== null) {
      for (const [variable, setting] of Object.entries(value)) element.style.setProperty(variable, setting);
    } else if (value !== false && value !== null) {
      element.setAttribute(key, value === true ? "" : String(value));
    }
  }
  element.append(...children.flat().flatMap((child) => (child instanceof Node ? child : child ? String(child) : [])));
  return element;
}

/**
 * Changes only what differs, so that focus, selection and scrolling survive a live update.
 * @param {Element} parent
 * @param {Node[]} wanted its children
 */
export function patch(parent, wanted) {
  for (const [index, next] of wanted.entries()) {
    const present = parent.childNodes[index];
    if (!present) {
      parent.append(next);
    } else if (present instanceof HTMLElement && next instanceof HTMLElement && isSame(present, next)) {
      update(present, next);
    } else if (!present.isEqualNode(next)) {
      present.replaceWith(next);
    }
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @type {(present: HTMLElement, next: HTMLElement) => boolean} */
const isSame = (present, next) => present.tagName === next.tagName && present.id === next.id;

/** @type {(present: HTMLElement, next: HTMLElement) => void} */
function update(present, next) {
  for (const name of new Set([...present.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "style") {
      present.style.cssText = next.style.cssText;
    } else if (name !== "open" && value !== present.getAttribute(name)) {
      value === null ? present.removeAttribute(name) : present.setAttribute(name, value);
    }
  }
  Object.assign(present, { onclick: next.onclick, onchange: next.onchange, onsubmit: next.onsubmit });
  // A chart or a stream fills these by itself.
  if (!next.hasAttribute("data-filled")) patch(present, [...next.childNodes]);
  if (present instanceof HTMLSelectElement && present !== document.activeElement) {
    present.selectedIndex = [...present.options].findIndex((option) => option.defaultSelected);
  }
}
