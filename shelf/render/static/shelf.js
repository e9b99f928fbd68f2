// The card that shows where a cited number comes from, and the hook that starts widgets.
(() => {
  "use strict";

  const whenReady = (start) =>
    document.readyState === "loading" ? document.addEventListener("DOMContentLoaded", start) : start();

  function make(name, content, properties = {}) {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...[content].flat());
    return element;
  }

  // A number as the pages print it with .2f or .1%: halves away from zero, and bounds near 0 and 100%.
  window.shelfNumber = (value, places, { percent = false } = {}) => {
    const { format } = new Intl.NumberFormat("en", {
      style: percent ? "percent" : "decimal",
      minimumFractionDigits: places,
      maximumFractionDigits: places,
      useGrouping: false,
    });
    const size = Math.abs(value);
    const unit = 10 ** -(percent ? places + 2 : places);
    const sign = value < 0 ? "−" : "";
    const [below, above] = value < 0 ? [">", "<"] : ["<", ">"];
    const text = format(String(size));
    if (size && text === format(0)) return `${below}\u00a0${sign}${format(unit)}`;
    if (percent && size < 1 && text === format(1)) return `${above}\u00a0${sign}${format(1 - unit)}`;
    return sign + text;
  };

  window.shelfWidget = (name, build) =>
    whenReady(() => {
      for (const widget of document.querySelectorAll(`[data-widget="${name}"]`)) {
        const live = make("div", [], { className: "widget-live mathjax_ignore" });
        widget.prepend(live);
        build(live, JSON.parse(widget.querySelector(":scope > script").textContent));
      }
    });

  function facts(pairs) {
    const shown = pairs.filter(([, fact]) => fact !== null);
    return make("dl", shown.flatMap(([name, fact]) => [make("dt", name), make("dd", fact)]));
  }

  function describe(card, results) {
    const key = (operand) =>
      make("a", make("code", operand.key), { href: `${results[operand.stem].page}#${operand.anchor}` });
    const origin = ({ file, machine, command }) => [
      ["File", make("code", file)],
      ["Machine", machine],
      ["Run again", command && make("code", command)],
    ];
    const [first] = card.operands;
    const { value, precision } = card.expression ? card : first;
    const head = [["Value", make("strong", value)], ["Precision", precision]];
    if (!card.expression) return facts([...head, ["Key", key(first)], ...origin(results[first.stem])]);
    const stems = new Set(card.operands.map((operand) => operand.stem));
    return facts([
      ...head,
      ["From", make("code", card.expression)],
      ...card.operands.map((each) => ["Operand", [key(each), ` = ${each.value} (${each.precision})`]]),
      ["And", card.more ? `${card.more} more` : null],
      ...[...stems].flatMap((stem) => origin(results[stem])),
    ]);
  }

  function startCards() {
    const source = document.getElementById("shelf-cards");
    if (!source) return;
    const { cards, results } = JSON.parse(source.textContent);
    const panel = make("div", [], { id: "shelf-card", className: "mathjax_ignore", hidden: true });
    panel.setAttribute("role", "tooltip");
    document.body.append(panel);
    let owner = null;
    let timer;
    let firstTap = false;

    const numberOf = (cited) => cited.dataset.card ?? cited.getAttribute("class").match(/card-(\d+)/)[1];
    // MathJax wraps a cited number in a link, and lays a box over it to catch the pointer.
    const citedAt = (target) =>
      target.closest?.("a.cited") ?? target.closest?.("mjx-container svg a")?.querySelector(".cited");

    function show(element, cited = [element]) {
      clearTimeout(timer);
      if (owner === element) return;
      hide();
      owner = element;
      panel.replaceChildren(...[...new Set(cited.map(numberOf))].map((n) => describe(cards[n], results)));
      Object.assign(panel, { hidden: false });
      Object.assign(panel.style, { left: "0", top: "0" });
      element.setAttribute("aria-describedby", panel.id);
      const box = element.getBoundingClientRect();
      const room = document.documentElement.clientWidth - panel.offsetWidth - 8;
      const fitsBelow = box.bottom + panel.offsetHeight + 6 < innerHeight || box.top < panel.offsetHeight;
      panel.style.left = `${scrollX + Math.max(8, Math.min(box.left, room))}px`;
      panel.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - panel.offsetHeight - 6)}px`;
    }

    function hide() {
      owner?.removeAttribute("aria-describedby");
      owner = null;
      panel.hidden = true;
    }

    function later(action, delay) {
      clearTimeout(timer);
      timer = setTimeout(action, delay);
    }

    document.addEventListener("pointerover", ({ target, pointerType }) => {
      if (pointerType === "touch") return;
      const cited = citedAt(target);
      if (cited) later(() => show(cited), 120);
      else if (panel.contains(target) || owner === document.activeElement) clearTimeout(timer);
      else later(hide, 250);
    });
    document.addEventListener("focusin", ({ target }) => {
      const inFormula = [...(target.matches("mjx-container") ? target.querySelectorAll("svg .cited") : [])];
      if (target.matches("a.cited")) show(target);
      else if (inFormula.length && target.matches(":focus-visible")) show(target, inFormula);
      else if (!panel.contains(target) && !target.contains(owner)) hide();
    });
    document.addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape") hide();
      if (key === "Enter" && target === owner && target.matches("mjx-container")) panel.querySelector("a")?.click();
    });
    // A finger cannot hover, so its first tap shows the card and its second follows the link.
    document.addEventListener("pointerdown", ({ target, pointerType }) => {
      const cited = citedAt(target);
      firstTap = pointerType === "touch" && Boolean(cited) && cited !== owner;
      if (!cited && !panel.contains(target)) hide();
    });
    document.addEventListener("click", (event) => {
      const cited = citedAt(event.target);
      if (firstTap && cited) {
        event.preventDefault();
        show(cited);
      }
      firstTap = false;
    });
  }

  // A formula is one stop for the keyboard, whose card lists all its numbers.
  window.addEventListener("load", () =>
    window.MathJax?.startup?.promise?.then(() => {
      for (const link of document.querySelectorAll("mjx-container svg a")) link.setAttribute("tabindex", "-1");
    }),
  );
  window.addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll(".formula > details")) folded.open = true;
  });
  whenReady(() => document.querySelector("a.btn-download-notebook")?.setAttribute("download", ""));
  // The theme's and MyST-NB's labels on these replace what they show, so a voice could not ask for them by it.
  whenReady(() => {
    for (const button of document.querySelectorAll(".theme-switch-button[aria-label]"))
      button.prepend(make("span", button.ariaLabel, { className: "visually-hidden" }));
    const named = ".theme-switch-button, .search-button-field, details.hide > summary";
    for (const control of document.querySelectorAll(named)) control.removeAttribute("aria-label");
  });
  whenReady(startCards);
})();
