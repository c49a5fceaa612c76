/** Lower-case ASCII words joined by hyphens. Accents are dropped. */
export function slugify(text) {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join('-');
}
