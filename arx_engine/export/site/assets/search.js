// Search as you type, on every page. Journal text reaches the page only as text nodes.
"use strict";

(() => {
  const PAGE_SIZE = 40;
  const SNIPPET_CHARS = 200;
  const FILTERS = { state: "Any state", type: "Any type", scope: "Any scope", year: "Any year" };

  const root = document.documentElement.dataset.root;
  const form = document.querySelector("[role=search]");
  const box = form.elements.q;
  const page = document.querySelector("main");
  const isSearchPage = page.classList.contains("search");

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const selects = Object.entries(FILTERS).map(([name, label]) =>
    element("select", { name, ariaLabel: `Filter by ${name}` }, new Option(label, "")),
  );
  const status = element("p", { className: "lead", role: "status" }, "Loading…");
  const list = element("ul", { className: "rows" });
  const more = element("a", { className: "more", href: "#", hidden: true }, "Show more");
  const clear = element("button", { type: "button", hidden: true }, "Clear filters");
  const filters = element("div", { className: "filters" }, ...selects, clear);
  const results = element(
    "main",
    { className: "results", hidden: true },
    element("div", { className: "intro" }, element("h1", {}, "Search"), status, filters),
    element("div", {}, list, element("p", {}, more)),
  );
  page.after(results);

  let entries = null;
  let match = null;
  let isLoading = false;
  let hasEnded = false;
  // How far the page was scrolled before the key that leads to the box took it to the top.
  let readTo = 0;
  let shown = PAGE_SIZE;

  // A match that no longer holds gives its place to what does, and is named beneath that.
  function withCurrent({ found, isEmpty }) {
    const passes = (entry) => selects.every(({ name, value }) => !value || entry[name].includes(value));
    const rows = new Map();
    for (const entry of found) {
      const current = isEmpty ? [] : entry.current.map((place) => entries[place]).filter(passes);
      for (const now of current) {
        if (!rows.has(now)) rows.set(now, []);
        rows.get(now).push(entry);
      }
      if (!current.length && passes(entry) && !rows.has(entry)) rows.set(entry, []);
    }
    return [...rows];
  }

  // Showing

  // Letter by letter, so that a place in the folded text is the same place in the text.
  function fold(text) {
    const plain = (letter) => (/\p{sc=Latin}|\p{sc=Greek}|\p{sc=Cyrillic}/u.test(letter) ? letter.normalize("NFD")[0] : letter);
    return text.replace(/[^\0-\x7f]/g, plain).toLowerCase();
  }

  function marked(text, terms) {
    const folded = fold(text);
    const spans = terms.flatMap((term) => [...folded.matchAll(term)]).sort((one, other) => one.index - other.index);
    const parts = [];
    let done = 0;
    for (const span of spans) {
      if (span.index < done) continue;
      parts.push(text.slice(done, span.index));
      done = span.index + span[0].length;
      parts.push(element("mark", {}, text.slice(span.index, done)));
    }
    return [...parts, text.slice(done)];
  }

  // Quotes the place with the most of the words, unless the title and the gist have them all.
  function snippet(entry, terms) {
    const folded = fold(entry.text);
    const places = terms.map((term) => [...folded.matchAll(term)].slice(0, 20).map((found) => found.index));
    const isEnough = (term, at) => !places[at].length || fold(`${entry.title} ${entry.gist}`).search(term) >= 0;
    if (terms.every(isEnough)) return entry.gist;
    const wordsAfter = (place) => places.filter((all) => all.some((at) => at >= place && at < place + SNIPPET_CHARS / 2)).length;
    const [best] = places.flat().sort((one, other) => wordsAfter(other) - wordsAfter(one) || one - other);
    const start = entry.text.lastIndexOf(" ", best - 50) + 1;
    const from = Math.max(start, best - 80);
    const text = entry.text.slice(from, from + SNIPPET_CHARS);
    const end = from + SNIPPET_CHARS < entry.text.length ? "…" : "";
    return (from ? "…" : "") + (end ? text.replace(/ \S{0,20}$/, "") : text) + end;
  }

  function link(title, path, terms) {
    return path ? element("a", { href: root + path }, ...marked(title, terms)) : title;
  }

  function row(entry, replaced, terms) {
    const notes = replaced.length
      ? replaced.slice(0, 3).map((old) => ["Replaces", old.title, old.path])
      : entry.notes;
    const badges = entry.badges.flatMap(([style, word]) => [element("span", { className: `badge ${style}` }, word), " "]);
    return element(
      "li",
      { className: `row ${entry.standing}` },
      element("h3", {}, link(entry.title, entry.path, terms)),
      element("p", { className: "gist" }, ...marked(snippet(entry, terms), terms)),
      ...notes.map(([label, title, path]) => element("p", { className: "note" }, `${label}: `, link(title, path, terms))),
      element("p", { className: "meta" }, ...badges, entry.byline),
    );
  }

  function summary(search, count) {
    const quoted = (word) => `“${word}”`;
    if (!count) return search.found.length ? "Nothing matches with these filters." : "Nothing matches.";
    return [
      `${count.toLocaleString("en")} ${count === 1 ? "entry" : "entries"}`,
      ...search.corrections.map(([typed, meant]) => `searched for ${quoted(meant)} instead of ${quoted(typed)}`),
      ...(search.unmatched.length ? [`nothing matches ${search.unmatched.map(quoted).join(", ")}`] : []),
    ].join(" · ");
  }

  function isSearching() {
    return isSearchPage || box.value.trim() !== "";
  }

  function show() {
    page.hidden = isSearching();
    results.hidden = !isSearching();
    clear.hidden = selects.every((select) => !select.value);
    if (results.hidden) return;
    if (!match) return load();
    const search = match(box.value);
    const rows = withCurrent(search);
    status.textContent = summary(search, rows.length);
    list.replaceChildren(...rows.slice(0, shown).map(([entry, replaced]) => row(entry, replaced, search.patterns)));
    more.hidden = rows.length <= shown;
  }

  // As scripts, since a page opened from a file may fetch nothing.
  async function load() {
    if (isLoading) return;
    isLoading = true;
    const loaded = (name) =>
      new Promise((onload, onerror) => document.head.append(element("script", { src: `${root}assets/${name}`, onload, onerror })));
    try {
      await Promise.all(["matching.js", "search-data.js"].map(loaded));
    } catch {
      status.textContent = "The search data could not be loaded.";
      return;
    }
    entries = window.ARX_ENTRIES;
    match = window.arxMatcher(entries, window.ARX_TERMS, window.ARX_LANGUAGE);
    for (const select of selects) {
      const values = new Set(entries.flatMap((entry) => entry[select.name]).filter(Boolean));
      for (const value of [...values].sort()) select.add(new Option(value, value));
    }
    restore();
  }

  // History. A search is one step after the page that it began on, and its address can be shared.

  function addressed() {
    return new URLSearchParams(location.search);
  }

  function remember() {
    const fields = isSearching() ? [box, ...selects].filter((field) => field.value) : [];
    const query = new URLSearchParams(fields.map((field) => [field.name, field.value])).toString();
    if (query && !isSearchPage && !addressed().has("q") && !history.state?.over) {
      // The browser notes the place now, and returns to it on the way back.
      scrollTo(0, readTo);
      history.replaceState({ isUnderSearch: true }, "");
      history.pushState({ over: { hash: location.hash } }, "");
    }
    const over = history.state?.over;
    history.replaceState({ over }, "", query ? `?${query}` : location.pathname + (over?.hash || ""));
    hasEnded = Boolean(over) && !query;
  }

  // Brings back the address's filters, and the place among the results that was left.
  function restore() {
    const left = history.state?.left;
    for (const select of selects) {
      const asked = addressed().get(select.name);
      select.value = [...select].some(({ value }) => value === asked) ? asked : "";
    }
    shown = left?.shown || PAGE_SIZE;
    show();
    if (!left || !match) return;
    list.querySelectorAll("a")[left.link]?.focus({ preventScroll: true });
    scrollTo(0, left.scroll);
  }

  function changed() {
    shown = PAGE_SIZE;
    remember();
    show();
    scrollTo(0, isSearching() ? 0 : readTo);
  }

  function move(step) {
    const stops = [box, ...list.querySelectorAll("h3 a")];
    const at = stops.indexOf(document.activeElement);
    if (at >= 0) stops[at + step]?.focus();
    return at >= 0;
  }

  addEventListener("popstate", () => {
    // A search that has ended shows the same page as the step before it, so that one is skipped.
    if (hasEnded && history.state?.isUnderSearch) history.back();
    hasEnded = false;
    box.value = addressed().get("q") || "";
    restore();
  });
  list.addEventListener("click", (event) => {
    const link = [...list.querySelectorAll("a")].indexOf(event.target.closest("a"));
    history.replaceState({ ...history.state, left: { shown, link, scroll: scrollY } }, "");
  });
  clear.addEventListener("click", () => {
    for (const select of selects) select.value = "";
    box.focus();
    changed();
  });
  box.addEventListener("focus", load);
  box.addEventListener("pointerdown", () => results.hidden && (readTo = scrollY));
  box.addEventListener("input", changed);
  filters.addEventListener("change", changed);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (results.hidden) location.href = form.action;
    else move(1);
  });
  more.addEventListener("click", (event) => {
    event.preventDefault();
    shown += PAGE_SIZE;
    show();
    list.querySelectorAll("h3 a")[shown - PAGE_SIZE].focus();
  });
  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      if (results.hidden) readTo = scrollY;
      box.focus();
      box.select();
    } else if (event.key === "Escape" && !results.hidden) {
      box.value = "";
      box.focus({ preventScroll: true });
      changed();
    } else if (step && !results.hidden && move(step)) {
      event.preventDefault();
    }
  });

  if (matchMedia("(hover: hover)").matches) box.placeholder = "Search (press /)";
  box.value = addressed().get("q") || "";
  show();
})();
