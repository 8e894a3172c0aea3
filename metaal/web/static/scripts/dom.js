// Making elements. The user's text only ever becomes text nodes, never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class name.
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  node.append(...nodes(children));
  return node;
}

/**
 * A button that ignores the second half of a double click, which would land on whatever came next.
 * @param {string | Partial<HTMLButtonElement>} properties
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function button(properties, action, ...children) {
  const node = element("button", properties, ...children);
  node.type = "button";
  node.onclick = ({ detail: clicks }) => {
    // A clicked button that kept the focus would be pressed again by the next Space.
    if (clicks) node.blur();
    if (clicks < 2) action();
  };
  return node;
}

/** @param {string} name */
export const kbd = (name) => element("kbd", {}, name);

/**
 * Give `parent` these children. Those that look the same stay, with their focus and any click under way.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const [wanted, present] = [nodes(children), [...parent.childNodes]];
  wanted.forEach((node, place) => {
    if (!present[place]) parent.append(node);
    else if (!present[place].isEqualNode(node)) present[place].replaceWith(node);
  });
  for (const node of present.slice(wanted.length)) node.remove();
}

/** @param {Child[]} children */
function nodes(children) {
  return children.flatMap((child) => {
    if (!child) return [];
    return typeof child === "string" ? new Text(child) : child;
  });
}
