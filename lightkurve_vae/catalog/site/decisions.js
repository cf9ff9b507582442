"use strict";
// The reader's decisions and notes: kept in the browser, and saved as a list of signals.
const byId = (id) => document.getElementById(id);
const listing = JSON.parse(byId("listing").textContent);
const columns = new Map(listing.columns.map(({ name, values }) => [name, values]));
const valueAt = (name, row) => columns.get(name)?.[row] ?? null;

const decisions = (() => {
  const [DECISION, NOTE] = ["Your decision", "Your note"];
  const CARRIED = ["name", "file", "period", "duration_hours", "single", "verdict"];
  const rows = [...listing.pages.keys()];
  // A signal keeps its key when the site is moved or made again.
  const keyOf = (row) =>
    JSON.stringify(["lightkurve_vae", valueAt("name", row), valueAt("file", row), valueAt("period", row)?.toPrecision(4)]);

  function stored(action) {
    try {
      return action(localStorage);
    } catch {
      byId("problem").textContent = byId("keys").textContent =
        "This browser keeps nothing for local files, so save your decisions before you leave.";
    }
  }

  function load() {
    const all = stored((storage) => ({ ...storage }));
    const own = rows.map((row) => JSON.parse(all?.[keyOf(row)] ?? "[]"));
    [DECISION, NOTE].forEach((name, i) => columns.set(name, own.map((pair) => pair[i] || null)));
  }

  function set(row, decision, note) {
    columns.get(DECISION)[row] = decision || null;
    columns.get(NOTE)[row] = note || null;
    stored((storage) => storage.setItem(keyOf(row), JSON.stringify([decision, note])));
  }

  // A spreadsheet would run text that starts like a formula, and a reader skip a comment.
  function cell(value) {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^(?=\s*[=+\-@#])/, "'").replaceAll('"', '""')}"`;
  }

  function asCsv() {
    const lines = rows
      .filter((row) => valueAt(DECISION, row) || valueAt(NOTE, row))
      .map((row) => [
        ...CARRIED.map((name) => valueAt(name, row)),
        valueAt("period", row) && (valueAt("epoch_bjd", row) ?? valueAt("epoch_time", row)),
        valueAt("period", row) && valueAt("false_alarm_probability", row),
        valueAt(DECISION, row),
        valueAt(NOTE, row),
      ]);
    const head = [...CARRIED, "epoch_time", "false_alarm_probability", "disposition", "note"];
    return [head, ...lines.map((line) => line.map(cell))].map((line) => `${line}\n`).join("");
  }

  byId("export").onclick = () => {
    const href = URL.createObjectURL(new Blob(["\ufeff", asCsv()], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: "decisions.csv" }).click();
  };
  addEventListener("storage", load);
  load();
  return { names: [DECISION, NOTE], set, asCsv };
})();
