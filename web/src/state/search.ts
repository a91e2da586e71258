const DTYPE = /^(u?int|float)\d+$/;

/** What a search looks at. A word may be any part of a name, but only the start of a term. */
export interface Searched {
  names: string[];
  terms?: string[];
  shape?: readonly number[];
}

/** Every word must match. `[1, 3]` is that shape, and `[1, 3` any that starts so. */
export function matcher(query: string): (searched: Searched) => boolean {
  const words = query.toLowerCase().match(/\[[\d\s,-]*(\]|$)|[^\s,]+/g) ?? [];
  const tests = words.map(testFor);
  return (searched) => tests.every((test) => test(searched));
}

function testFor(word: string): (searched: Searched) => boolean {
  // "uint8" holds "int8", in a name as well.
  const pattern = DTYPE.test(word) && new RegExp(`(?<!u)${word}(?!\\d)`);
  const inName = (name: string) =>
    pattern ? pattern.test(name.toLowerCase()) : name.toLowerCase().includes(word);
  const axes = word.match(/-?\d+/g)?.map(Number) ?? [];
  const inShape = (shape: readonly number[]) =>
    word.startsWith("[")
      ? `${axes}` === `${word.endsWith("]") ? shape : shape.slice(0, axes.length)}`
      : shape.some((length) => `${length}` === word);
  return ({ names, terms = [], shape }) =>
    names.some(inName) ||
    terms.some((term) => term.toLowerCase().startsWith(word)) ||
    (!!shape && /^\[?[\d\s,-]*\]?$/.test(word) && inShape(shape));
}
