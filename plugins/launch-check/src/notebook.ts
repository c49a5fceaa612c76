import type { Area, Rule } from './rules.js';

/** What the checks have seen. All of its text may be the site's. */
export class Notebook {
  /** By rule and subject, the evidence. */
  readonly findings = new Map<string, { rule: Rule; evidence: Set<string> }>();
  /** Why an area, or a part of it, could not be checked. With any, the site is not called ready. */
  readonly gaps: { area: Area; why: string; isWhole: boolean }[] = [];
  /** What lay outside the check by design. */
  readonly notChecked = new Set<string>();

  /** Evidence for one rule makes one finding, unless each `subject`, such as a key, needs a fix of its own. */
  found(rule: Rule, evidence: string, subject: string = ''): void {
    const key = `${rule} ${subject}`;
    const finding = this.findings.get(key) ?? { rule, evidence: new Set() };
    this.findings.set(key, finding);
    finding.evidence.add(evidence);
  }

  gap(area: Area, why: string, { isWhole = false }: { isWhole?: boolean } = {}): void {
    if (!this.gaps.some((gap) => gap.area === area && gap.why === why)) this.gaps.push({ area, why, isWhole });
  }
}
