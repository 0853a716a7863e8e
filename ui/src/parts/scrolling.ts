/** A ref for a box of text with a greatest height. WebKit lets keys scroll only what can take the focus. */
export function focusableWhenScrolling(box: HTMLElement | null) {
  if (!box) return;
  const watcher = new ResizeObserver(() => {
    const scrolls = box.scrollHeight > box.clientHeight;
    box.toggleAttribute("data-arrows-scroll", scrolls);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
  watcher.observe(box);
  return () => watcher.disconnect();
}
