// Filling in any field of a pass ticks that pass.

export function mount(section, signal) {
  const tick = section.querySelector("input[type=checkbox]");
  section.addEventListener("input", ({ target }) => (tick.checked ||= target !== tick), { signal });
}
