// A <details> menu. It closes on Escape, and when attention leaves it.

export function mount(menu, signal) {
  const leave = (event) => (menu.open &&= menu.contains(event.target));
  document.addEventListener("click", leave, { signal });
  document.addEventListener("focusin", leave, { signal });
  document.addEventListener(
    "keydown",
    ({ key }) => {
      if (key !== "Escape" || !menu.open) return;
      menu.open = false;
      menu.querySelector("summary").focus();
    },
    { signal },
  );
}
