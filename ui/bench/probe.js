// Runs inside the page, whose own clock leaves the driver's delays out of each figure.

/** It is sent as text, so it can use nothing from outside itself. */
export function installProbe() {
  const exists = (xpath) => document.evaluate(`boolean(${xpath})`, document, null, XPathResult.BOOLEAN_TYPE).booleanValue;
  const appeared = (xpath) =>
    new Promise((done) => {
      const look = () => {
        if (!exists(xpath)) return;
        observer.disconnect();
        done();
      };
      const observer = new MutationObserver(look);
      observer.observe(document, { subtree: true, childList: true, characterData: true });
      look();
    });
  // A timer that is set as a frame begins fires once the frame has been painted.
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const shown = (xpath) => appeared(xpath).then(painted);

  let onInput;
  for (const kind of ["keydown", "click"]) addEventListener(kind, (event) => onInput?.(event.timeStamp), true);
  let gaps;

  /** The benchmark starts one of these, and asks for `result` until it is there. */
  const jobs = {
    /** The time of day at which something was on screen. */
    whenShown: (xpath) => shown(xpath).then(() => Date.now()),

    /** From the next key or click until something is on screen. */
    async untilShown(xpath) {
      if (exists(xpath)) throw new Error(`${xpath} is there already`);
      const began = await new Promise((done) => (onInput = done));
      await shown(xpath);
      return performance.now() - began;
    },

    /** Brings each row to the top of the list in turn, and gives the time until each was on screen. */
    async scroll(stops) {
      const list = document.querySelector("[role=listbox]");
      const height = list.querySelector("[role=option]").offsetHeight;
      const times = [];
      for (const [row, xpath] of stops) {
        const began = performance.now();
        list.scrollTop = row * height;
        await shown(xpath);
        times.push(performance.now() - began);
      }
      return times;
    },
  };

  window.probe = {
    start(job, argument) {
      this.result = null;
      jobs[job](argument).then((value) => (this.result = { value }), (error) => (this.result = { error: error.message }));
    },
    watchFrames() {
      const own = (gaps = []);
      let last = performance.now();
      const tick = () => {
        own.push(performance.now() - last);
        last = performance.now();
        if (gaps === own) requestAnimationFrame(tick);
      };
      requestAnimationFrame(tick);
    },
    takeFrameGaps() {
      const taken = gaps;
      gaps = undefined;
      return taken;
    },
  };
}
