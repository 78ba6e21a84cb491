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
  const filters = element("div", { className: "filters" }, ...selects);
  const results = element(
    "main",
    { className: "results", hidden: true },
    element("div", { className: "intro" }, element("h1", {}, "Search"), status, filters),
    element("div", {}, list, element("p", {}, more)),
  );
  page.after(results);

  let entries = null;
  let isLoading = false;
  let shown = PAGE_SIZE;

  // Matching

  // Letter by letter, so that a place in the folded text is the same place in the text.
  function fold(text) {
    const plain = (letter) => (/\p{sc=Hangul}|\p{sc=Hiragana}|\p{sc=Katakana}/u.test(letter) ? letter : letter.normalize("NFD")[0]);
    return text.replace(/[^\0-\x7f]/g, plain).toLowerCase();
  }

  function pattern(term) {
    const number = term.match(/^adr[-\s#]*0*(\d+)$/);
    if (number) return new RegExp(`\\badr[- ]?0*${number[1]}(?!\\d)`, "g");
    // Without its ending a word also finds its other forms.
    const stem = term.replace(/(?<=^[a-z]{3,})(?:ies|ing|e[ds]|s)$|(?<=^[a-z]{4,})[ey]$/, "");
    const literal = stem.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return /^\w/.test(term) ? new RegExp(`(?<![a-z0-9])${literal}[a-z]*`, "g") : new RegExp(literal, "g");
  }

  function patterns(query) {
    const terms = [...fold(query.slice(0, 300).normalize("NFC")).matchAll(/["“]([^"“”]+)|(adr[-\s#]*\d+\b|[^\s"“”?,]+)|["”]/g)]
      .map((found) => (found[1] || found[2] || "").trim())
      .filter(Boolean);
    const telling = terms.filter((term) => !window.ARX_STOP_WORDS.includes(term.replace(/['’]/g, "")));
    return (telling.length ? telling : terms).map(pattern);
  }

  function weight(entry, term) {
    const inText = Math.min((entry.foldedText.match(term) || []).length, 8);
    const inTitle = entry.foldedTitle.search(term) >= 0;
    const inNames = entry.foldedNames.search(term) >= 0;
    return 6 * inTitle + 3 * inNames + (inText && 1 + Math.log(inText) / 2);
  }

  // The entries that have the most of the words, and a rare word counts for more.
  function matching(terms) {
    const weights = terms.map((term) => entries.map((entry) => weight(entry, term)));
    const rarities = weights.map((all) => Math.log(1 + entries.length / (1 + all.filter(Boolean).length)));
    const hits = entries.map((entry, at) => ({
      entry,
      words: weights.filter((all) => all[at]).length,
      score: weights.reduce((sum, all, term) => sum + all[at] * rarities[term], 0),
    }));
    const words = hits.reduce((most, hit) => Math.max(most, hit.words), terms.length ? 1 : 0);
    const best = hits.filter((hit) => hit.words === words).sort((one, other) => other.score - one.score);
    return { found: best.map((hit) => hit.entry), isPartial: words < terms.length };
  }

  // A match that no longer holds gives its place to what does, and is named beneath that.
  function withCurrent(found, terms) {
    const passes = (entry) => selects.every(({ name, value }) => !value || entry[name] === value);
    const rows = new Map();
    for (const entry of found) {
      const current = terms.length ? entry.current.map((place) => entries[place]).filter(passes) : [];
      for (const now of current) {
        if (!rows.has(now)) rows.set(now, []);
        rows.get(now).push(entry);
      }
      if (!current.length && passes(entry) && !rows.has(entry)) rows.set(entry, []);
    }
    return [...rows];
  }

  // Showing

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

  function snippet(entry, terms) {
    const places = terms.map((term) => entry.foldedText.search(term)).filter((place) => place >= 0);
    const isEnough = (term) => fold(`${entry.title} ${entry.gist}`).search(term) >= 0;
    if (!places.length || terms.every(isEnough)) return entry.gist;
    const start = entry.text.lastIndexOf(" ", Math.min(...places) - 50) + 1;
    const from = Math.max(start, Math.min(...places) - 80);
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

  function show() {
    const isSearching = isSearchPage || box.value.trim() !== "";
    page.hidden = isSearching;
    results.hidden = !isSearching;
    if (!isSearching) return;
    if (!entries) return load();
    const terms = patterns(box.value);
    const { found, isPartial } = matching(terms);
    const rows = withCurrent(found, terms);
    const count = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "entry" : "entries"}`;
    if (!rows.length) status.textContent = found.length ? "Nothing matches with these filters." : "Nothing matches.";
    else status.textContent = isPartial ? `No entry has all these words. ${count} with some of them:` : count;
    list.replaceChildren(...rows.slice(0, shown).map(([entry, replaced]) => row(entry, replaced, terms)));
    more.hidden = rows.length <= shown;
  }

  // As a script, since a page opened from a file may fetch nothing.
  function load() {
    if (isLoading) return;
    isLoading = true;
    const script = element("script", { src: `${root}assets/search-data.js` });
    script.onerror = () => (status.textContent = "The search data could not be loaded.");
    script.onload = () => {
      entries = window.ARX_ENTRIES;
      for (const entry of entries) {
        entry.foldedTitle = fold(entry.title);
        entry.foldedNames = fold(entry.names);
        entry.foldedText = fold(entry.text);
      }
      const asked = new URLSearchParams(location.search);
      for (const select of selects) {
        const values = new Set(entries.map((entry) => entry[select.name]).filter(Boolean));
        for (const value of [...values].sort()) select.add(new Option(value, value, false, value === asked.get(select.name)));
      }
      show();
    };
    document.head.append(script);
  }

  // The address holds the search, so that it can be shared, and Back returns to it.
  function changed() {
    shown = PAGE_SIZE;
    show();
    const asked = results.hidden ? [] : [box, ...selects].filter((field) => field.value);
    const query = new URLSearchParams(asked.map((field) => [field.name, field.value])).toString();
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
  }

  function move(step) {
    const stops = [box, ...list.querySelectorAll("h3 a")];
    const at = stops.indexOf(document.activeElement);
    if (at >= 0) stops[at + step]?.focus();
    return at >= 0;
  }

  box.addEventListener("focus", load);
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
      box.focus();
      box.select();
    } else if (event.key === "Escape" && !results.hidden) {
      box.value = "";
      box.focus();
      changed();
    } else if (step && !results.hidden && move(step)) {
      event.preventDefault();
    }
  });

  if (matchMedia("(hover: hover)").matches) box.placeholder = "Search (press /)";
  box.value = new URLSearchParams(location.search).get("q") || box.value;
  show();
})();
