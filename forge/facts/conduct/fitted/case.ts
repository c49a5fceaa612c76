import type { Constant } from '../code/constants.js';
import type { Syntax } from '../code/tree.js';

/** A place where the source answers fixed inputs with a fixed result. */
export interface Case {
  node: Syntax;
  inputs: Constant[];
  outputs: Constant[];
  /** Its table or switch; for a branch, its function. */
  group: Syntax;
}
