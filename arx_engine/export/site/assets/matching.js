// Which entries a query matches, and how well. The terms and their weights were worked out when the site was built.
"use strict";

window.arxMatcher = (entries, termRows, language) => {
  const MOST_COMPLETIONS = 300;
  const TYPO_WEIGHT = 0.5;
  // What the stemmer may have taken off a word. From a short stem it takes only the first kind.
  const INFLECTION = /^(?:e|e?s|ed|ings?|)$/;
  const DERIVATION = /^(?:li|ion|at|ator|ation|ment|ness|al|[ae]n[ct]|[ai]bl|abiliti|iti|iz|ization|iv|ful)(?:e|e?s|ed|ing|)$/;
  const LONG_STEM = 5;

  const stopWords = new Set(language.stopWords);
  const irregular = new Map(Object.entries(language.irregular));
  const unspaced = new RegExp(`[${language.unspaced}]`, "u");
  const letters = `(?:(?!${unspaced.source})[\\p{L}\\p{N}\\p{M}])`;
  const token = new RegExp(`${letters}+(?:(?:[-./\\\\'’]|_+|::)${letters}+)*(?:\\+\\+|#(?!\\w))?|${unspaced.source}+`, "gu");

  const byStem = new Map();
  const byWord = new Map();
  for (const [stem, words, rarity, postings] of termRows) {
    const term = { words: words.split(" "), rarity, postings };
    byStem.set(stem, term);
    for (const word of term.words) byWord.set(word, term);
  }
  for (const [stem, term] of byStem) if (!byWord.has(stem)) byWord.set(stem, term);
  const vocabulary = [...byWord.keys()];

  const byName = new Map();
  for (const entry of entries) {
    const names = [...entry.ids, ...entry.ids.map((id) => id.match(/-([0-9a-f]{6})$/)?.[1]), entry.label];
    for (const name of names.filter(Boolean).map(plainName)) byName.set(name, (byName.get(name) || new Set()).add(entry));
  }

  // The same for "ADR-24", "adr 24" and "ADR024".
  function plainName(name) {
    return name.toLowerCase().replace(/^([a-z-]*[a-z])[-_ #]*0*(\d+[a-z]?)$/, "$1 $2");
  }

  function fold(text) {
    const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ß", "ss");
    return bare.replace(/[^\0-\x7f]/g, (letter) => language.plainLetters[letter] || letter).normalize("NFC");
  }

  function pieces(word) {
    return word.replace(/['’](?:s$)?/g, "").split(/[-./\\_:]+/);
  }

  // Finding a word's terms

  // A form that no entry has belongs to the longest word or stem that it continues with an ending.
  function termOf(word) {
    const base = irregular.get(word) || word;
    if (byWord.has(base)) return byWord.get(base);
    const spelt = base.replace(/([^aeiou])y(?=ing$|$)/, "$1i");
    for (let end = spelt.length; end >= 3; end--) {
      const [stem, rest] = [spelt.slice(0, end), spelt.slice(end)];
      const isDoubled = /^([^aeious])\1[aei]/.test(spelt.slice(end - 1));
      const ending = isDoubled ? rest.slice(1) : rest;
      if (!INFLECTION.test(ending) && !(end >= LONG_STEM && DERIVATION.test(ending))) continue;
      // "hoping" is a form of "hope", and "hopping" of "hop".
      const lostAnE = !isDoubled && /^[aei]/.test(rest);
      const isShort = lostAnE && /^[^aeiou]*[aeiou][^aeiouwxy]$/.test(stem);
      const term = (lostAnE && byWord.get(`${stem}e`)) || (!isShort && byWord.get(stem));
      if (term) return term;
    }
  }

  function isOneTypoFrom(word, other) {
    if (Math.abs(word.length - other.length) > 1) return false;
    let at = 0;
    while (at < word.length && word[at] === other[at]) at++;
    const isSame = (skipped, otherSkipped) => word.slice(at + skipped) === other.slice(at + otherSkipped);
    const isSwapped = word[at] === other[at + 1] && word[at + 1] === other[at] && isSame(2, 2);
    return isSame(1, 1) || isSame(1, 0) || isSame(0, 1) || isSwapped;
  }

  function corrected(word) {
    const near = vocabulary.filter((other) => other.length > 3 && !stopWords.has(other) && isOneTypoFrom(word, other));
    return near.sort((one, other) => byWord.get(one).rarity - byWord.get(other).rarity)[0];
  }

  // Scores are maps from an entry's place to a number.

  function bestOf(weighted) {
    const scores = new Map();
    for (const [term, weight] of weighted) {
      for (const posting of term.postings.split(" ")) {
        const place = Math.floor(posting / language.levels);
        scores.set(place, Math.max(scores.get(place) || 0, (posting % language.levels) * weight));
      }
    }
    return scores;
  }

  function summed(parts) {
    const scores = new Map();
    for (const part of parts) for (const [place, score] of part) scores.set(place, (scores.get(place) || 0) + score);
    return scores;
  }

  function allOf(parts) {
    const common = [...summed(parts)].filter(([place]) => parts.every((part) => part.has(place)));
    return new Map(common.map(([place, score]) => [place, score / parts.length]));
  }

  class Search {
    // For each word of the query that matched, the words that stand for it in the entries.
    forms = [];
    corrections = [];
    unmatched = [];

    constructor(query) {
      const named = new Set();
      const phrases = [];
      const text = fold(query.slice(0, 500))
        .replace(/["“]([^"“”]+)["”]/g, (_, phrase) => (phrase.match(token) && phrases.push(phrase), ` ${phrase}. `))
        .replace(/[\w-]*[a-z][-_ #]*\d+[a-z]?(?![\w-])|[\w-]+/g, (name) => {
          const found = byName.get(plainName(name)) || [];
          for (const entry of found) named.add(entry);
          return found.size ? " " : name;
        });
      const tokens = text.match(token) || [];
      const telling = tokens.filter((word) => !stopWords.has(pieces(word).join("")));
      const asked = new Set(telling.length || named.size ? telling : tokens);
      this.isEmpty = !query.trim();
      this.isOneWord = asked.size === 1;
      // The last word may still be being typed.
      const open = !/[.,;?!)]\s*$/.test(text) && tokens.at(-1);
      const scores = summed([...asked].map((word) => this.scoresOfToken(word, word === open)));
      const ranked = [...scores].sort((one, other) => other[1] - one[1] || one[0] - other[0]);
      const formsOf = (word) => termOf(word)?.words || [word];
      const required = phrases.map((phrase) => pattern(phrase.match(token).flatMap(pieces).map(formsOf)));
      const hasPhrases = (entry) => required.every((phrase) => fold(`${entry.title}\n\0${entry.text}`).search(phrase) >= 0);
      const found = new Set([...named, ...ranked.map(([place]) => entries[place])]);
      this.found = this.isEmpty ? entries : [...found].filter(hasPhrases);
      this.patterns = this.forms.map((words) => pattern([words]));
    }

    scoresOfToken(word, isOpen) {
      const parts = pieces(word);
      let scores;
      if (unspaced.test(word)) {
        const signs = [...word];
        const pairs = signs.length > 1 ? signs.slice(1).map((sign, at) => signs[at] + sign) : signs;
        scores = summed(pairs.map((pair) => this.scoresOfWord(pair, false)));
      } else if (parts.length > 1) {
        // `off-site` is also its two words, but a name such as `user_id` is found only where all its parts are.
        const isName = !/^[\p{L}-]+$/u.test(word);
        const telling = parts.filter((part) => isName || !stopWords.has(part));
        const each = telling.map((part) => this.scoresOfWord(part, isOpen && word.endsWith(part)));
        const whole = pieces(word.replace(/(\d)[-./_](?=\d)/g, "$1·")).join("");
        scores = summed([this.scoresOfWord(whole, false), ...(isName ? [allOf(each)] : each)]);
      } else {
        scores = this.scoresOfWord(parts[0], isOpen || (parts[0].length > 3 && !termOf(parts[0])));
        if (!scores.size) scores = this.scoresOfTypo(parts[0]);
      }
      if (!scores.size) this.unmatched.push(word);
      return scores;
    }

    scoresOfWord(word, isPrefix) {
      const term = termOf(word);
      const longer = isPrefix ? vocabulary.filter((other) => other.startsWith(word)).map((other) => byWord.get(other)) : [];
      longer.sort((one, other) => one.rarity - other.rarity);
      const terms = [...new Set([term, ...longer])].filter(Boolean).slice(0, MOST_COMPLETIONS);
      if (terms.length) this.forms.push(terms.flatMap((one) => one.words));
      // All that a prefix stands for counts as one term, which is as common as the commonest of them.
      const rarity = Math.min(...terms.map((one) => one.rarity)) * (term ? language.prefixWeight : 1);
      return bestOf(terms.map((one) => [one, one === term ? one.rarity : rarity]));
    }

    // Nothing here knows a rare word from a slip. So among other words, a short one stays and a correction counts less.
    scoresOfTypo(word) {
      const meant = word.length > (this.isOneWord ? 3 : 4) && /^\p{L}+$/u.test(word) && corrected(word);
      if (!meant) return new Map();
      this.corrections.push([word, meant]);
      return new Map([...this.scoresOfWord(meant, false)].map(([place, score]) => [place, score * TYPO_WEIGHT]));
    }
  }

  // Matches words in a row in folded text, with any marks and spaces between them, given the forms of each.
  function pattern(row) {
    const source = row.map((forms) => `(?:${forms.join("|").replaceAll("++", "\\+\\+")})(?:['’]s)?`).join("[^\\p{L}\\p{N}\\0]*");
    return new RegExp(unspaced.test(source) ? source : `(?<![\\p{L}\\p{N}])${source}(?![\\p{L}\\p{N}])`, "gu");
  }

  return (query) => new Search(query);
};
