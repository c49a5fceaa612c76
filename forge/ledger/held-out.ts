import { type Link, sha256Hex } from './envelope.js';

/** Commits the tester to a file's path and content without showing either. */
export function heldOutDigest(path: string, contentSha256: string): string {
  return sha256Hex(`${contentSha256} ${path}`);
}

/** The files that `link` writes which are, byte for byte, held-out tests that the tester last signed before it. */
export function revealedBy(link: Link, links: readonly Link[]): string[] {
  const stages = links
    .slice(0, link.predicate.position)
    .map(({ predicate }) => predicate)
    .filter((step) => step.kind === 'stage');
  const signed = stages.findLast(({ stage }) => stage === 'tests')?.heldOut ?? [];
  if (link.predicate.role !== 'verifier') return [];
  return link.subjects.flatMap(({ name, digest }) =>
    signed.includes(heldOutDigest(name, digest.sha256 ?? '')) ? [name] : [],
  );
}

/** The first PASS of the verifier's that comes while a held-out file is still unrevealed. */
export function passWithoutReveal(links: readonly Link[]): Link | undefined {
  let hidden: string[] = [];
  return links.find(({ predicate, subjects }) => {
    if (predicate.kind !== 'stage') return false;
    if (predicate.stage === 'tests') hidden = predicate.heldOut ?? [];
    if (predicate.stage !== 'verify') return false;
    const written = subjects.map(({ name, digest }) => heldOutDigest(name, digest.sha256 ?? ''));
    hidden = hidden.filter((digest) => !written.includes(digest));
    return predicate.result === 'pass' && hidden.length > 0;
  });
}
