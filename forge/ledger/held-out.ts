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
