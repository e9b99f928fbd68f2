// A slider for the number of questions, and each model's recorded interval after that many.
shelfWidget("intervals", (element, data) => {
  const sizes = data["intervals.running.sizes"];
  // The colours of the three sizes in the book's figures.
  const colours = { small: "#0072B2", medium: "#E69F00", large: "#009E73" };
  const percent = (share) => shelfNumber(share, 1, { percent: true });
  const length = (share) => `${100 * share}%`;

  const add = (parent, tag, style = "") => {
    const child = parent.appendChild(document.createElement(tag));
    child.style.cssText = style;
    return child;
  };

  const label = add(element, "label", "display: block; font-weight: 600");
  const caption = add(label, "span");
  const slider = add(label, "input", "display: block; width: 100%; margin: 0.4em 0");
  Object.assign(slider, { type: "range", min: 0, max: sizes.length - 1, value: 1 });

  const rows = Object.entries(colours).map(([role, colour]) => {
    const row = add(element, "div", "margin-top: 0.6em");
    row.dataset.model = role;
    const text = add(row, "div", "font-variant-numeric: tabular-nums");
    const track = add(row, "div", "position: relative; height: 1.2em");
    track.style.border = "1px solid var(--pst-color-border)";
    track.setAttribute("aria-hidden", "true");
    const band = add(track, "div", `position: absolute; top: 20%; height: 60%; background: ${colour}`);
    band.className = "interval-band";
    const tick = add(track, "div", "position: absolute; height: 100%; width: 2px; margin-left: -1px");
    tick.style.background = "var(--pst-color-text-base)";
    return { role, text, band, tick, recorded: data[`intervals.running.${role}`] };
  });

  const scale = add(element, "div", "display: flex; justify-content: space-between; font-size: 0.85em");
  for (const mark of ["0%", "50%", "100%"]) add(scale, "span").textContent = mark;

  const show = () => {
    const step = slider.valueAsNumber;
    const questions = `${sizes[step].toLocaleString("en")} questions`;
    caption.textContent = `After ${questions}`;
    slider.setAttribute("aria-valuetext", questions);
    for (const { role, text, band, tick, recorded } of rows) {
      const [low, high] = [recorded.low[step], recorded.high[step]];
      const score = recorded.right[step] / sizes[step];
      text.textContent = `${role} model: ${percent(score)} (${percent(low)} to ${percent(high)})`;
      band.style.left = length(low);
      band.style.width = length(high - low);
      tick.style.left = length(score);
    }
  };
  slider.addEventListener("input", show);
  show();
});
