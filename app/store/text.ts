/** PostgreSQL's text cannot hold the NUL that an issue or a model may write. */
export function withoutNul(text: string): string {
  return text.replaceAll('\0', '\ufffd');
}
