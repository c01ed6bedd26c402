/** In such text every UTF-16 unit is a whole grapheme. */
const JOINABLE = /\r\n|[\u0300-\uffff]/;
/** `Intl.Segmenter` takes time in proportion to the whole text for each segment, so it gets a piece at a time. */
const WINDOW = 256;
/** Unicode 15.1 joined Indic consonants across a virama; Terraform counts by 15.0. */
const CONJUNCT = /(?<=[\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d][\p{M}\u200d]{0,8})(?=\p{L})/u;

let segmenter: Intl.Segmenter | undefined;

/** The characters of a text as a reader would count them. */
export function graphemes(text: string): string[] {
  if (!JOINABLE.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter("en");
  const found: string[] = [];
  for (let at = 0, width = WINDOW; at < text.length; ) {
    const segments = Array.from(segmenter.segment(text.slice(at, at + width)), ({ segment }) => segment);
    // The last segment may be half of a surrogate pair that belongs to the one before it.
    const whole = at + width < text.length ? segments.slice(0, -2) : segments;
    width = whole.length === 0 ? width * 2 : WINDOW;
    for (const segment of whole) {
      at += segment.length;
      if (segment.length < 3) found.push(segment);
      else for (const part of segment.split(CONJUNCT)) found.push(part);
    }
  }
  return found;
}

export function countGraphemes(text: string): number {
  return JOINABLE.test(text) ? graphemes(text).length : text.length;
}

export function sliceGraphemes(text: string, start: number, end?: number): string {
  return JOINABLE.test(text) ? graphemes(text).slice(start, end).join("") : text.slice(start, end);
}
