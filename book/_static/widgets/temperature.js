// The next token's probabilities at any temperature, computed from the recorded logits.
shelfWidget("temperature", (element, data) => {
  const tokens = data["temperature.tokens"];
  const mass = data["temperature.mass"];
  // Likeliest first. Further down, one logit stands for a group of near-equal tokens.
  const logits = data["temperature.slider.logits"];
  const counts = data["temperature.slider.counts"];

  function softmax(temperature) {
    const strengths = logits.map((z) => Math.exp((z - logits[0]) / temperature));
    const total = strengths.reduce((sum, strength, i) => sum + counts[i] * strength, 0);
    return strengths.map((strength) => strength / total);
  }

  function entropy(probabilities) {
    return probabilities.reduce((sum, p, i) => (p ? sum - counts[i] * p * Math.log2(p) : sum), 0);
  }

  function tokensHolding(probabilities) {
    let taken = 0;
    let missing = mass;
    for (const [i, p] of probabilities.entries()) {
      if (counts[i] * p >= missing) return taken + Math.ceil(missing / p);
      taken += counts[i];
      missing -= counts[i] * p;
    }
    return taken;
  }

  function add(parent, tag, style, text = "") {
    const child = parent.appendChild(document.createElement(tag));
    child.style.cssText = style;
    child.textContent = text;
    return child;
  }

  const percent = (p) => shelfNumber(p, 1, { percent: true });

  const panel = add(element, "div", "font-variant-numeric: tabular-nums");
  const label = add(panel, "label", "display: flex; gap: 0.75rem; align-items: center");
  add(label, "span", "font-weight: 600", "Temperature");
  const slider = add(label, "input", "flex: 1; min-width: 0; accent-color: var(--pst-color-primary)");
  Object.assign(slider, { type: "range", min: 0.05, max: 3, step: 0.05 });
  slider.value = 1;
  const setting = add(label, "span", "width: 2.5em; text-align: right");
  setting.setAttribute("aria-hidden", "true"); // The slider announces its own value.

  const chart = add(panel, "div", "margin: 0.75rem 0");
  chart.setAttribute("role", "list");
  const rows = [...tokens.map((token) => `“${token}”`), "All others"].map((name, i) => {
    const row = add(chart, "div", "display: flex; gap: 0.5rem; align-items: center");
    row.setAttribute("role", "listitem");
    add(row, "span", "width: 5.5em; text-align: right; white-space: pre", name);
    const track = add(row, "span", "flex: 1; border-left: 1px solid var(--pst-color-border)");
    const fill =
      i < tokens.length
        ? "var(--pst-color-primary)"
        : "repeating-linear-gradient(135deg, var(--pst-color-text-base) 0 2px, transparent 2px 5px)";
    const bar = add(track, "span", `display: block; height: 1em; background: ${fill}`);
    return { bar, value: add(row, "span", "width: 3.7em; text-align: right") };
  });
  const summary = add(panel, "output", "display: block");

  function update() {
    const probabilities = softmax(slider.valueAsNumber);
    const top = probabilities.slice(0, tokens.length);
    const rest = Math.max(0, 1 - top.reduce((sum, p) => sum + p, 0));
    for (const [i, p] of [...top, rest].entries()) {
      rows[i].bar.style.width = `${100 * p}%`;
      rows[i].value.textContent = percent(p);
    }
    // Grouping blurs the last digits of a large count, so three are shown.
    const holding = tokensHolding(probabilities);
    const rounded = holding.toLocaleString("en-GB", { maximumSignificantDigits: 3 });
    setting.textContent = shelfNumber(slider.valueAsNumber, 2);
    summary.textContent =
      `Entropy: ${shelfNumber(entropy(probabilities), 2)} bits. ` +
      `Tokens that hold ${shelfNumber(mass, 0, { percent: true })}: ${holding < 1000 ? "" : "about "}${rounded}.`;
  }

  slider.addEventListener("input", update);
  update();
});
