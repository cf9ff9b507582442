// One report after another within the selection, with the reader's decision on each.
(() => {
  const CHOICES = ["", "planet candidate", "binary", "other star", "not a transit", "unsure"];
  const [viewer, decision, note] = ["viewer", "decision", "note"].map(byId);
  let selection, row, page;

  function showPage(wanted) {
    // Setting src would add a step to the browser's history for each report.
    if (wanted !== page) byId("frame").contentWindow.location.replace(new URL((page = wanted), location));
  }

  function button(words, action, disabled = false) {
    return Object.assign(document.createElement("button"), { textContent: words, onclick: action, disabled });
  }

  function siblings() {
    const star = (other) => listing.stars[other] || valueAt("file", other);
    const own = [...listing.pages.keys()].filter((other) => star(row) && star(other) === star(row));
    own.sort((a, b) => valueAt("signal", a) - valueAt("signal", b));
    const signals = own.map((other, i) => button(`Signal ${i + 1}`, () => show(other), !listing.pages[other]));
    const search = listing.stars[row] && button("Star and periodogram", showStar);
    return [...(own.length > 1 ? signals : []), ...(search ? [search] : [])];
  }

  const showStar = () => showPage((page !== listing.stars[row] && listing.stars[row]) || listing.pages[row]);

  function show(wanted) {
    row = wanted;
    if (selection.rows.includes(row)) selection.place = selection.rows.indexOf(row);
    const { rows, place } = selection;
    byId("place").textContent = rows[place] === row ? `${place + 1} of ${rows.length}` : "Not in the selection";
    byId("siblings").replaceChildren(...siblings());
    [decision.value, note.value] = decisions.names.map((name) => valueAt(name, row) ?? "");
    showPage(listing.pages[row]);
    table.remember("open", row + 1);
    if (!viewer.open) viewer.showModal();
    byId("frame").focus();
  }

  function open(wanted) {
    // It stays as it is while the reports are read, even if a decision would filter a row out.
    selection = { rows: table.selected().filter((other) => listing.pages[other]), place: 0 };
    show(wanted);
  }

  const step = (by) => show(selection.rows[selection.place + by] ?? row);
  const decide = () => decisions.set(row, decision.value, note.value);

  function close() {
    viewer.close();
    table.remember("open", "");
    table.reveal(selection.rows[selection.place]);
  }

  function press(key) {
    if (/^\d$/.test(key) && key < CHOICES.length) {
      decision.value = CHOICES[key];
      return decide() ?? true;
    }
    const action = { j: () => step(1), k: () => step(-1), n: () => note.focus(), s: showStar, Escape: close }[
      { ArrowRight: "j", ArrowLeft: "k" }[key] ?? key
    ];
    action?.();
    return Boolean(action);
  }

  decision.append(...CHOICES.map((words, i) => new Option(i ? `${i}: ${words}` : "none", words)));
  byId("keys").textContent ||= "Keys: → or j next, ← or k previous, 0 to 5 decide, n note, s star, Esc list.";
  [decision.onchange, note.oninput, byId("close").onclick] = [decide, decide, close];
  [byId("before").onclick, byId("after").onclick] = [() => step(-1), () => step(1)];
  viewer.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = [note, decision].includes(event.target);
    if (isTyping && !["Enter", "Escape"].includes(event.key)) return;
    if (isTyping) byId("frame").focus();
    if (isTyping || press(event.key)) event.preventDefault();
  };
  addEventListener("message", (event) => {
    if (viewer.open && event.source === byId("frame").contentWindow) press(String(event.data));
  });
  document.querySelector("tbody").onclick = (event) => {
    if (!event.target.closest("a") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(+event.target.closest("tr").dataset.row);
  };
  if (listing.pages[table.remembered("open") - 1]) open(table.remembered("open") - 1);
})();
