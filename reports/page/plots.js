// Enlarging and saving the plots.

for (const figure of document.querySelectorAll(".gallery figure")) {
  const image = figure.querySelector("img");
  const saver = () => button("Save SVG", () => save(`${figure.dataset.name}.svg`, image.src));
  const enlarge = () => {
    const dialog = field("enlarged");
    const actions = element("p", "actions", button("Close", () => dialog.close()), saver());
    dialog.replaceChildren(actions, element("figure", figure.className, image.cloneNode()));
    dialog.showModal();
  };
  image.addEventListener("click", enlarge);
  figure.append(element("p", "actions", button("Enlarge", enlarge), saver()));
}
