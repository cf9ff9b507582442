// Sorts and filters the rows that the page holds. The choices are kept in the address after "#",
// so they survive a visit to a report, and can be bookmarked.
const table = (() => {
  const [headRow, body] = [document.querySelector("thead tr"), document.querySelector("tbody")];
  const rows = (body.innerHTML + byId("rest").textContent).split("</tr>").slice(0, -1);
  const verdictBoxes = [...document.querySelectorAll("#verdicts input")];
  const headings = new Map(listing.shown.map((name, i) => [name, headRow.cells[i + 1].textContent]));
  const byWords = new Intl.Collator("en", { numeric: true }).compare;
  const FILTER = "where.";
  const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
  const LIMIT = new RegExp(`^(<=|>=|<|>|=)?(${NUMBER})$`);
  const RANGE = new RegExp(`^(${NUMBER})\\.\\.(${NUMBER})$`);
  let choices;

  const isNumeric = (name) => columns.get(name).some((value) => typeof value === "number");
  const added = () => choices.getAll("add").filter((name) => columns.has(name));
  const extra = () => [...decisions.names, ...added()];
  const shown = () => [...listing.shown, ...extra()];

  // So that "tic0025155310" is TIC 25155310, and "KOI-752" is K00752.01.
  const spelled = (text) =>
    String(text).toLowerCase().replace(/\bk(?=\d{5}\.)/g, "koi").replace(/kplr/g, "kic").replace(/ktwo/g, "epic")
      .replace(/(?<![\d.])0+(?=\d)/g, "").replace(/[\s_-]+/g, "");

  function formatted(name, value) {
    if (typeof value !== "number" || Number.isInteger(value)) return value;
    return /(epoch|period)(?!.*err)/.test(name) ? value.toFixed(5) : +value.toPrecision(4);
  }

  // A test of one value, or null if the text is no limit on a number.
  function testOf(name, text) {
    const words = text.trim().toLowerCase();
    if (!isNumeric(name)) return (value) => String(value).toLowerCase().includes(words);
    const [range, limit] = [RANGE, LIMIT].map((form) => words.replaceAll(" ", "").match(form));
    if (range) return (value) => +range[1] <= value && value <= +range[2];
    if (!limit) return null;
    const bound = +limit[2];
    const decimals = Math.min((limit[2].split(".")[1] ?? "").length, 20);
    return {
      "<": (value) => value < bound,
      "<=": (value) => value <= bound,
      ">": (value) => value > bound,
      ">=": (value) => value >= bound,
      // A bare number matches whatever rounds to it.
      "=": (value) => value === bound || +value.toFixed(decimals) === bound,
    }[limit[1] ?? "="];
  }

  function hasFlag(row, flag) {
    const flags = columns.get("flags")?.[row]?.split(" ") ?? [];
    return flag === "*" ? flags.length > 0 : flags.includes(flag);
  }

  function matchingRows() {
    const verdicts = choices.getAll("verdict");
    const [wanted, unwanted] = [choices.get("with"), choices.get("without")];
    const tests = [
      (row) => !verdicts.length || verdicts.includes(columns.get("verdict")[row]),
      (row) => !wanted || hasFlag(row, wanted),
      (row) => !unwanted || !hasFlag(row, unwanted),
    ];
    for (const name of shown()) {
      const [text, values] = [choices.get(FILTER + name), columns.get(name)];
      const test = text && testOf(name, text);
      if (test && name === "name") {
        const [wanted, sources] = [spelled(text), ["name", "file", "known_name", "known_missed"]];
        tests.push((row) => sources.some((source) => spelled(valueAt(source, row) ?? "").includes(wanted)));
      } else if (test) tests.push((row) => values[row] !== null && test(values[row]));
    }
    return [...rows.keys()].filter((row) => tests.every((test) => test(row)));
  }

  // Blanks come last in either direction, and ties keep their rank.
  function sorted(numbers) {
    const values = columns.get(choices.get("sort"));
    if (!values) return numbers;
    const way = choices.has("descending") ? -1 : 1;
    const compare = isNumeric(choices.get("sort")) ? (a, b) => a - b : byWords;
    const known = numbers.filter((row) => values[row] !== null);
    known.sort((a, b) => way * compare(values[a], values[b]));
    return known.concat(numbers.filter((row) => values[row] === null));
  }

  function rowElement(row) {
    const element = document.createElement("tr");
    element.innerHTML = rows[row].split("<tr>")[1];
    element.dataset.row = row;
    for (const name of extra()) element.insertCell().textContent = formatted(name, valueAt(name, row));
    return element;
  }

  function showRows() {
    const matching = sorted(matchingRows());
    const last = Math.max(Math.ceil(matching.length / listing.rowsAtOnce), 1);
    const page = Math.min(Math.max(parseInt(choices.get("page")) || 1, 1), last);
    const start = (page - 1) * listing.rowsAtOnce;
    const visible = matching.slice(start, start + listing.rowsAtOnce);
    body.replaceChildren(...visible.map(rowElement));
    const count = (number) => number.toLocaleString("en");
    byId("status").textContent = matching.length
      ? `Rows ${count(start + 1)} to ${count(start + visible.length)} of ${count(matching.length)}`
      : "No row matches";
    for (const [id, target] of [["previous", page - 1], ["next", page + 1]]) {
      byId(id).disabled = target < 1 || target > last;
      byId(id).onclick = () => {
        choose("page", [target]);
        scrollTo(0, 0);
      };
    }
    const unclear = shown().filter((name) => choices.get(FILTER + name) && !testOf(name, choices.get(FILTER + name)));
    if (unclear.length) {
      const names = unclear.map((name) => headings.get(name) ?? name).join(" and ");
      byId("status").append(`. The filter of ${names} is not understood, and is not applied. Type a limit such as >10 or 1..4.`);
    }
    shown().forEach((name, i) => {
      const cell = headRow.cells[i + 1];
      const way = choices.has("descending") ? "descending" : "ascending";
      cell.setAttribute("aria-sort", name === (choices.get("sort") ?? "rank") ? way : "none");
      cell.lastChild.setAttribute("aria-invalid", unclear.includes(name));
    });
  }

  function remember(key, ...values) {
    choices.delete(key);
    for (const value of values) if (value) choices.append(key, value);
    history.replaceState(null, "", `#${choices}`);
  }

  function choose(key, values) {
    choices.delete("page");
    remember(key, ...values);
    showRows();
  }

  function reveal(row) {
    const place = sorted(matchingRows()).indexOf(row);
    choose("page", [place < 0 ? choices.get("page") : Math.floor(place / listing.rowsAtOnce) + 1]);
    const link = body.querySelector(`[data-row="${row}"] td:nth-child(3) a`);
    link?.focus();
    link?.scrollIntoView({ block: "center" });
  }

  function removeButton(name) {
    const button = Object.assign(document.createElement("button"), { textContent: "×", className: "remove" });
    button.setAttribute("aria-label", `Remove ${name}`);
    button.onclick = () => {
      remember(FILTER + name);
      if (choices.get("sort") === name) for (const key of ["sort", "descending"]) remember(key);
      remember("add", ...added().filter((other) => other !== name));
      showAll();
      byId("add").focus();
    };
    return button;
  }

  function headCell(name) {
    const [cell, button, input] = ["th", "button", "input"].map((tag) => document.createElement(tag));
    button.textContent = headings.get(name) ?? name;
    button.onclick = () => {
      const descending = cell.getAttribute("aria-sort") === "ascending";
      choices.set("sort", name);
      choose("descending", [descending && "yes"]);
    };
    input.size = 1;
    input.value = choices.get(FILTER + name) ?? "";
    input.setAttribute("aria-label", `Filter by ${button.textContent}`);
    input.oninput = () => choose(FILTER + name, [input.value]);
    cell.append(button, ...(added().includes(name) ? [removeButton(name)] : []), input);
    return cell;
  }

  function showAll() {
    headRow.replaceChildren(headRow.cells[0], ...shown().map(headCell));
    for (const box of verdictBoxes) box.checked = choices.getAll("verdict").includes(box.value);
    for (const id of ["with", "without"]) byId(id).value = choices.get(id) ?? "";
    const others = [...columns.keys()].filter((name) => !shown().includes(name)).sort(byWords);
    byId("add").replaceChildren(...["", ...others].map((name) => new Option(name, name)));
    showRows();
  }

  function readAddress() {
    choices = new URLSearchParams(location.hash.slice(1));
    showAll();
  }

  byId("verdicts").onchange = () =>
    choose("verdict", verdictBoxes.map((box) => box.checked && box.value));
  for (const id of ["with", "without"]) byId(id).onchange = () => choose(id, [byId(id).value]);
  byId("add").onchange = () => {
    choices.append("add", byId("add").value);
    showAll();
    choose("page", []);
  };
  byId("reset").onclick = () => {
    history.replaceState(null, "", "#");
    readAddress();
  };
  addEventListener("hashchange", readAddress);
  readAddress();
  return { selected: () => sorted(matchingRows()), remembered: (key) => choices.get(key), remember, reveal };
})();
