import { parse } from 'yaml';
import * as z from 'zod';
import { ForgeError } from '../model/errors.js';
import type { Environment } from '../sandbox/secrets.js';
import type { Model } from './model.js';
import { type Choice, isModelPattern, matchesModel, setting } from './settings.js';

const VARIABLE = 'FORGEGATE_PRICES';
const FORMAT =
  `Give US dollars for a million tokens, such as ${VARIABLE}='{ ollama/*: 0, ` +
  "openai/my-model: { input: 2, output: 8, cacheRead: 0.2, cacheWrite: 2 } }'.";

const dollars = z.number().min(0);
const rates = z
  .strictObject({ input: dollars, output: dollars, cacheRead: dollars.optional(), cacheWrite: dollars.optional() })
  // Reservations take a token at its fresh or its written price, whichever is higher.
  .refine(({ input, cacheRead = 0 }) => cacheRead <= input, 'cacheRead is above input');
const table = z.record(
  z.string(),
  z.preprocess((given) => (given === 0 ? { input: 0, output: 0 } : given), rates),
);
type Rates = z.infer<typeof rates>;

/** The operator's price goes before the list's. The context window is known only from the list. */
export async function priceOf(env: Environment, choice: Choice): Promise<{ price: Model['price']; window?: number }> {
  const given = givenRates(env, choice.name);
  const listed = choice.provider.priced ? await listing(choice) : { price: () => null };
  return given === undefined ? listed : { ...listed, price: atRates(given) };
}

export function unknownPrice(model: string): ForgeError {
  return new ForgeError(
    `The price of ${model} is not known, so no cap in money could hold.`,
    `Give it in US dollars for a million tokens, as ${VARIABLE}='{ "${model}": { input: 2, output: 8 } }', or for a ` +
      `model that costs nothing as ${VARIABLE}='{ "${model}": 0 }'. Or set a cap in tokens, such as FORGEGATE_MAX_TOKENS.`,
  );
}

function givenRates(env: Environment, model: string): Rates | undefined {
  const specificity = (pattern: string): number => (pattern === model ? Number.MAX_SAFE_INTEGER : pattern.length);
  const matching = readTable(setting(env, VARIABLE) ?? '{}').filter(([pattern]) => matchesModel(pattern, model));
  return matching.sort(([a], [b]) => specificity(b) - specificity(a))[0]?.[1];
}

function readTable(text: string): [string, Rates][] {
  let data: unknown;
  try {
    data = parse(text, { logLevel: 'error' });
  } catch {
    throw new ForgeError(`${VARIABLE} is neither YAML nor JSON.`, FORMAT);
  }
  const parsed = table.safeParse(data);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
    throw new ForgeError(`${VARIABLE} is malformed. ${problems.join('; ')}.`, FORMAT);
  }
  const stray = Object.keys(parsed.data).find((pattern) => !isModelPattern(pattern));
  if (stray !== undefined) throw new ForgeError(`${VARIABLE} names "${stray}", which is not PROVIDER/ID.`, FORMAT);
  return Object.entries(parsed.data);
}

/** Left out, a cached token costs what a fresh one does, and a written one a quarter more, as at Anthropic. */
function atRates({ input, output, cacheRead = input, cacheWrite = input * 1.25 }: Rates): Model['price'] {
  return (used) => {
    const fresh = used.input - used.cacheRead - used.cacheWrite;
    return (fresh * input + used.cacheRead * cacheRead + used.cacheWrite * cacheWrite + used.output * output) / 1e6;
  };
}

async function listing({ providerName, id }: Choice): Promise<{ price: Model['price']; window?: number }> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const options = { providerId: providerName };
  return {
    window: calcPrice({ input_tokens: 1 }, id, options)?.model.context_window,
    price({ input, cacheRead, cacheWrite, output }) {
      const usage = {
        input_tokens: input,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(usage, id, options)?.total_price ?? null;
    },
  };
}
