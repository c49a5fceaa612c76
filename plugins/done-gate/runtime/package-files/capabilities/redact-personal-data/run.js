const SPACE = ' \\u00a0\\u202f';
const GAP = `[${SPACE}.-]`;
const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
/** Scripts that are written without spaces are left out, or an address would take its sentence with it. */
const LETTER = '\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\d';
const EMAIL = new RegExp(`[${LETTER}_][${LETTER}_.%+'&-]{0,63}@(?:[${LETTER}-]{1,63}\\.){1,8}[${LETTER}]{2,24}`, 'gu');
const IP = new RegExp(`(?<!\\w|\\d\\.)(?:${OCTET}\\.){3}${OCTET}(?!\\w|\\.\\d)`, 'g');
const SSN = /(?<!\w|\d-)\d{3}-\d{2}-\d{4}(?!\w|-\d)/g;
const NORTH_AMERICAN = new RegExp(
  `(?<!\\w|\\d[.-])(?:\\+?1${GAP}?)?(?:\\(\\d{3}\\)${GAP}?|\\d{3}${GAP})\\d{3}${GAP}\\d{4}(?![.-]?\\d)`,
  'g',
);
const INTERNATIONAL = new RegExp(`(?<![\\w+])\\+\\d+(?:${GAP}?\\(\\d{1,4}\\)\\d*|${GAP}\\d+){0,8}`, 'g');
const DIGIT_GROUPS = new RegExp(`(?<!\\w)\\d+(?:[${SPACE}-]\\d+)*(?!\\w)`, 'g');

function isCard(digits) {
  if (digits.length < 13 || digits.length > 19 || !/^[2-6]/.test(digits)) return false;
  let sum = 0;
  for (let index = 0; index < digits.length; index += 1) {
    const value = Number(digits[digits.length - 1 - index]) * (index % 2 === 1 ? 2 : 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** A card may stand beside other numbers, so every row of whole groups is tried, and all that could be one goes. */
function withoutCards(groups) {
  const parts = groups.split(/(\D)/);
  let [result, hiddenTo] = ['', -1];
  for (let start = 0; start < parts.length; start += 2) {
    const isHidden = start <= hiddenTo;
    let digits = '';
    for (let end = start; end < parts.length && digits.length < 19; end += 2) {
      digits += parts[end];
      if (isCard(digits)) {
        hiddenTo = Math.max(hiddenTo, end);
        break;
      }
    }
    if (!isHidden) result += start <= hiddenTo ? '[card]' : parts[start];
    if (start >= hiddenTo) result += parts[start + 1] ?? '';
  }
  return result;
}

/** A number ends with the group that brings it to twelve digits. Few are longer, and what follows may be a card. */
function withoutPhone(found) {
  let [digits, end] = [0, 0];
  for (const group of found.matchAll(/\d+/g)) {
    if (digits >= 12 || digits + group[0].length > 15) break;
    digits += group[0] === '0' ? 0 : group[0].length;
    end = group.index + group[0].length;
  }
  return digits >= 8 ? `[phone]${found.slice(end)}` : found;
}

function run(text) {
  return text
    .replace(/\S+/g, (word) => (word.includes('@') ? word.replace(EMAIL, '[email]') : word))
    .replace(IP, '[ip]')
    .replace(SSN, '[ssn]')
    .replace(NORTH_AMERICAN, '[phone]')
    .replace(INTERNATIONAL, withoutPhone)
    .replace(DIGIT_GROUPS, withoutCards);
}
