// The memory panel is fetched after every turn. A section that is the same stays, under the pointer.

import htmx from "../vendor/htmx.js";

const sources = new WeakMap();

htmx.registerExtension("sections", {
  handle_swap(style, panel, fragment) {
    if (style !== "sections") return false;
    const sections = [...fragment.children];
    const changed = sections.filter((section, at) => sources.get(panel.children[at]) !== section.outerHTML);
    for (const section of changed) {
      sources.set(section, section.outerHTML);
      const old = panel.children[sections.indexOf(section)];
      old ? old.replaceWith(section) : panel.append(section);
    }
    while (panel.children.length > sections.length) panel.lastElementChild.remove();
    return changed;
  },
});
