// The checkbox with data-all="NAME" ticks or clears the form's checkboxes of that name.

export function mount(form, signal) {
  const all = form.querySelector("[data-all]");
  const selectAll = () =>
    form
      .querySelectorAll(`[name=${all.dataset.all}]`)
      .forEach((box) => (box.checked = all.checked));
  all.addEventListener("change", selectAll, { signal });
}
