/** Control and direction characters can make text read as other text, as in a diff that hides what it does. */
const DECEIVING = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** All data comes in through here. */
export function readJson<T>(text: string): T {
  return JSON.parse(text, (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('\r\n', '\n').replace(DECEIVING, '\ufffd') : value,
  );
}
