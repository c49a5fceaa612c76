/** Every EARS pattern opens with a condition or with the system, and holds a SHALL with a response after it. */
export function isEars(text: string): boolean {
  return /^(when|while|if|where|the)\b.*\bshall\s+\S/i.test(text);
}

/** These two words mark a requirement, and specs in other languages mostly keep them in English. */
export function isNormative(text: string): boolean {
  return /\b(shall|must)\b/i.test(text);
}

/** Behaviour that must be kept has no red test: it already works. */
export function keepsBehaviour(text: string): boolean {
  return /\bshall\s+continue\s+to\b/i.test(text);
}
