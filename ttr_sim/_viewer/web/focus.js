// Keeping the keyboard and the pointer on the same control while the page is drawn anew under them.
// A control is known by its `data-key`, which says what it does.

/** Draw, and give the focus back to the control that had it or, if that is gone, to `otherwise()`. */
function keepingFocus(draw, otherwise = () => null) {
  const had = document.activeElement;
  draw();
  if (had === document.body || (had.isConnected && had.matches(":enabled, [tabindex], a"))) return;
  const same =
    had.dataset.key && document.querySelector(`[data-key="${CSS.escape(had.dataset.key)}"]:not(:disabled)`);
  (same || otherwise())?.focus({ preventScroll: true });
}

/** The second click of a double click does nothing if the first one put another control under the pointer. */
function guardDoubleClicks() {
  let first = null;
  const guard = (event) => {
    const control = event.target.closest("button, a, label");
    const key = control?.dataset.key ?? control;
    if (event.detail <= 1) first = key;
    else if (control && key !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", guard, true);
}

/** A key that is held down presses only the control on which it went down, and not the next to take the focus. */
function guardHeldKeys() {
  const guard = (event) => {
    if (!event.repeat || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", guard, true);
}

/** A selector for a control that finds it again once the page is drawn anew, or after a reload. */
function selectorOf(control) {
  const key = ["key", "route", "city"].find((key) => control.dataset[key]);
  return key ? `[data-${key}="${CSS.escape(control.dataset[key])}"]` : null;
}
