const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const ISO = /^(\d{4})([-/.])(\d{1,2})\2(\d{1,2})$/;
const NUMERIC = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4})$/;
const DAY_FIRST = /^(\d{1,2})(?:st|nd|rd|th)?[ -]([a-z]+)\.?,?[ -](\d{4})$/;
const MONTH_FIRST = /^([a-z]+)\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})$/;

function monthNumber(word) {
  return (
    MONTHS.findIndex(
      (name) => name === word || name.slice(0, 3) === word || (word === 'sept' && name === 'september'),
    ) + 1
  );
}

function format(year, month, day) {
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  if (year < 1 || day < 1 || day > days) throw new Error('There is no such date');
  return [String(year).padStart(4, '0'), String(month).padStart(2, '0'), String(day).padStart(2, '0')].join('-');
}

function fromNumbers(first, second, year, order) {
  if (order === undefined && first !== second && first <= 12 && second <= 12)
    throw new Error('The date is ambiguous: give order as dmy or mdy');
  return order === 'dmy' || (order === undefined && first > 12)
    ? format(year, second, first)
    : format(year, first, second);
}

function run({ date, order }) {
  const text = date.trim().toLowerCase().replace(/\s+/g, ' ');
  const [iso, numeric, dayFirst, monthFirst] = [ISO, NUMERIC, DAY_FIRST, MONTH_FIRST].map((form) => form.exec(text));
  if (iso) return format(Number(iso[1]), Number(iso[3]), Number(iso[4]));
  if (numeric) return fromNumbers(Number(numeric[1]), Number(numeric[3]), Number(numeric[4]), order);
  if (dayFirst) return format(Number(dayFirst[3]), monthNumber(dayFirst[2]), Number(dayFirst[1]));
  if (monthFirst) return format(Number(monthFirst[3]), monthNumber(monthFirst[1]), Number(monthFirst[2]));
  throw new Error('That is no date in a form that is known here');
}
