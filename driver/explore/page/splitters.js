// The edges between panes, which can be dragged. Each sets the custom property that its `data-size` names.

const SMALLEST_PANE = 80;

for (const splitter of document.querySelectorAll("[data-size]")) {
  if (!(splitter instanceof HTMLElement)) continue;
  const { size = "", of = "" } = splitter.dataset;
  const resize = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    const { top, left, right } = (document.getElementById(of) ?? splitter).getBoundingClientRect();
    const pixels = { "--source": clientY - top, "--side": clientX - left, "--code": right - clientX }[size] ?? 0;
    const most = size === "--source" ? innerHeight - 2 * SMALLEST_PANE : innerWidth / 2;
    document.body.style.setProperty(size, `${Math.max(SMALLEST_PANE, Math.min(pixels, most))}px`);
  };
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
    splitter.addEventListener("pointermove", resize);
  });
  splitter.addEventListener("lostpointercapture", () => splitter.removeEventListener("pointermove", resize));
}
