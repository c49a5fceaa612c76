export interface Criterion {
  /** Such as `AC-1`, `1.2`, `FR-001` or a requirement's name. */
  id: string;
  text: string;
  line: number;
}

/** How a spec's criteria are written where they are cited. */
export type Notation =
  /** `Requirements 1.2`. `word` is what the spec's own headings call a requirement. */
  | { kind: 'numbered'; word: string }
  /** `FR-001`. */
  | { kind: 'coded'; prefix: string }
  /** The requirement's whole name. */
  | { kind: 'named' };

/** What one file of Kiro, Spec Kit or OpenSpec requires. */
export interface Requirements {
  notation: Notation;
  criteria: Criterion[];
  /** The criteria that the file ties to each user story, by the story's number. */
  stories?: Map<string, Criterion[]>;
  /** Criteria that replace older ones of the same name, whose tests therefore prove the old behaviour. */
  modified?: Criterion[];
  /** Whether it has a section of requirements to remove or rename. */
  retires?: boolean;
}
