// The top bar's search box, which "/" goes to.

export function mount(form, signal) {
  document.addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "/" || isTyping(event)) return;
      event.preventDefault();
      form.q.focus();
      form.q.select();
    },
    { signal },
  );
}

/** Whether a key belongs to a field or to the browser, and so is no shortcut. */
export function isTyping(event) {
  const field = event.target.closest("textarea, select, input:not([type=checkbox])");
  return Boolean(field) || event.ctrlKey || event.metaKey || event.altKey;
}
