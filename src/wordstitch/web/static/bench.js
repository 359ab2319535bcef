// Uploads, a run's progress, and previews that follow their form. It builds on script.js.

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader(), files = [];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) {
    for (const one of some) files.push(...await filesUnder(one));
  }
  return files;
}

async function upload(zone, named) {
  const status = zone.querySelector("[role=status]"), bar = zone.querySelector("progress");
  const files = named.filter(([name]) => !name.split("/").some((part) => part.startsWith(".")));
  const sizes = files.map(([, file]) => file.size);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  let folder = "";
  status.className = "";
  try {
    if (!files.length) throw new Error("There is no file in that, other than hidden ones.");
    if (total > zone.dataset.mostBytes || files.length > zone.dataset.mostFiles) throw new Error(zone.dataset.tooLarge);
    Object.assign(bar, { hidden: false, max: total, value: 0 });
    for (const [name, file] of files) {
      status.textContent = `Copying ${name}`;
      const request = { method: "POST", body: file, headers: { "X-Token": zone.dataset.token } };
      const response = await fetch(withParameters("/upload", { folder, name }), request).catch(() => null);
      const answer = response ? await response.json() : { error: NO_ANSWER };
      if (answer.error) throw new Error(answer.error);
      folder = answer.folder;
      bar.value += file.size;
    }
    location.href = withParameters(zone.dataset.next, { input: folder });
  } catch (error) {
    Object.assign(status, { className: "problem", textContent: error.message });
    bar.hidden = true;
  }
}

function takeFiles(zone) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => upload(zone, [...input.files].map((file) => [file.name, file])));
  // Anywhere on the page: a near miss would make the browser leave it for the file.
  document.addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry(), file = item.getAsFile();
      return entry ? filesUnder(entry) : [[file.name, file]];
    });
    upload(zone, (await Promise.all(found)).flat());
  });
}

async function follow(run) {
  await new Promise((done) => setTimeout(done, 600));
  const markup = await fetchMarkup(run.dataset.poll).catch(() => null);
  const now = markup?.querySelector("[data-state]");
  if (now && !now.dataset.poll) {
    run.replaceWith(now);
    return now.querySelector(".button").focus();
  }
  // Only the stage is replaced, so that Cancel keeps the focus.
  if (now) run.querySelector(".stage").replaceWith(now.querySelector(".stage"));
  else run.querySelector(".finding").textContent = NO_ANSWER;
  follow(run);
}

let latestRefresh = 0;

async function refresh(form) {
  const address = formAddress(form), turn = ++latestRefresh;
  const panels = form.dataset.refreshes.split(" ").map((name) => `[data-panel=${name}]`);
  if ("keepsAddress" in form.dataset) history.replaceState(null, "", address);
  for (const panel of panels) document.querySelector(panel).setAttribute("aria-busy", "true");
  const markup = await fetchMarkup(address).catch(() => null);
  if (turn !== latestRefresh) return;
  for (const panel of panels) {
    const old = document.querySelector(panel);
    old.removeAttribute("aria-busy");
    old.replaceWith(markup?.querySelector(panel) ?? old);
  }
}

document.querySelectorAll(".drop").forEach(takeFiles);
document.querySelectorAll("[data-poll]").forEach(follow);
document.addEventListener("change", ({ target }) => {
  if (target.form?.dataset.refreshes) refresh(target.form);
});
document.addEventListener("input", ({ target }) => {
  const number = target.dataset.names;
  if (!number) return;
  for (const label of document.querySelectorAll(`[data-named="${number}"]`)) label.textContent = target.value || number;
});

// Apply, Remove, a link or closing the tab would discard a lesson that has not been saved.
let submittedForm = null;
document.addEventListener("input", ({ target }) => target.closest("form.lesson")?.toggleAttribute("data-unsaved", true));
document.addEventListener("submit", ({ target }) => { submittedForm = target; });
window.addEventListener("beforeunload", (event) => {
  const unsavedForm = document.querySelector("form[data-unsaved]");
  if (unsavedForm && unsavedForm !== submittedForm) event.preventDefault();
  submittedForm = null;
});
