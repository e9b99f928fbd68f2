// Pick two of the recorded sentences, and see the angle between their vectors.
shelfWidget("angle", (element, data) => {
  const sentences = data["cosine.sentences"].map((sentence) => sentence.text);
  const models = ["embedder", "second_embedder"].map((role) => ({
    name: data[`cosine.models.${role}.name`],
    cosines: data[`cosine.models.${role}.cosines`],
  }));
  // The colours of the two arrows in the book's figure.
  const colours = ["#0072B2", "#D55E00"];
  const ink = "var(--pst-color-text-base)";
  const radius = 100;

  function menu(caption, choices, chosen, colour = "transparent") {
    const label = element.appendChild(document.createElement("label"));
    label.style.cssText = `display: block; margin-bottom: 0.5em; padding-left: 0.6em;
      border-left: 4px solid ${colour}`;
    label.textContent = caption;
    const select = label.appendChild(document.createElement("select"));
    select.style.cssText = `display: block; width: 100%; padding: 0.25em; color: ${ink};
      background: var(--pst-color-background); border: 1px solid var(--pst-color-border)`;
    select.append(...choices.map((choice) => new Option(choice)));
    select.selectedIndex = chosen;
    return select;
  }

  function shape(parent, tag, attributes) {
    const child = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
    return child;
  }

  const first = menu("First sentence", sentences, 0, colours[0]);
  const second = menu("Second sentence", sentences, 1, colours[1]);
  const model = menu("Embedder", models.map(({ name }) => name), 0);

  const picture = shape(element, "svg", { viewBox: "-125 -120 250 132", "aria-hidden": "true" });
  picture.style.cssText = "display: block; width: 100%; max-width: 26em; margin: 0 auto";
  const guide = `M${radius} 0 A${radius} ${radius} 0 0 0 ${-radius} 0 H0 V${-radius}`;
  shape(picture, "path", { d: guide, fill: "none", stroke: "var(--pst-color-border)" });
  for (const [text, x, y] of [["0°", 112, 3], ["90°", 0, -107], ["180°", -113, 3]]) {
    const mark = { x, y, fill: ink, "font-size": 9, "text-anchor": "middle" };
    shape(picture, "text", mark).textContent = text;
  }
  const arc = shape(picture, "path", { fill: "none", stroke: ink });
  const outline = `M0 -1.2 H${radius - 10} V-4.5 L${radius} 0 L${radius - 10} 4.5 V1.2 H0 Z`;
  const arrows = colours.map((fill) => shape(picture, "path", { d: outline, fill, class: "arrow" }));

  const readout = element.appendChild(document.createElement("output"));
  readout.style.cssText = "display: block; text-align: center; font-weight: 600";

  function show() {
    const [a, b] = [first.selectedIndex, second.selectedIndex];
    // A sentence makes no angle with itself, whatever rounding left in the recorded cosine.
    const cosine = a === b ? 1 : models[model.selectedIndex].cosines[a][b];
    const radians = Math.acos(cosine);
    const degrees = (radians * 180) / Math.PI;
    arrows[1].setAttribute("transform", `rotate(${-degrees})`);
    arc.setAttribute("d", `M28 0 A28 28 0 0 0 ${28 * cosine} ${-28 * Math.sin(radians)}`);
    readout.textContent = `Cosine ${shelfNumber(cosine, 3)}, angle ${shelfNumber(degrees, 0)}°`;
  }
  element.addEventListener("change", show);
  show();
});
