/** A spec's text, from UTF-8 or from the UTF-16 that Windows editors and shells write. */
export function decodeSpec(bytes: Buffer): string {
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  // With no byte order mark, the zero half of a first character from ASCII tells the order.
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) return even.toString('utf16le');
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || bytes[0] === 0) return Buffer.from(even).swap16().toString('utf16le');
  return bytes.toString();
}
