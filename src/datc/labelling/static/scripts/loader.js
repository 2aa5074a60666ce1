// The widget's entry point. A notebook has no server for the modules, so their sources come with
// the widget, and each gets an address of its own in the browser's memory.

/** @param {Record<string, string>} sources */
async function load(sources, entry) {
  const addresses = new Map();

  function addressOf(name) {
    if (!addresses.has(name)) {
      let source = sources[name];
      for (const other of Object.keys(sources))
        source = source.replaceAll(`from "./${other}"`, () => `from "${addressOf(other)}"`);
      addresses.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return addresses.get(name);
  }

  try {
    return await import(addressOf(entry));
  } finally {
    addresses.forEach(URL.revokeObjectURL);
  }
}

export default {
  async render({ model, el }) {
    const { render } = await load(model.get("_modules"), "widget.js");
    return render({ model, el });
  },
};
