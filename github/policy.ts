import { parseDocument } from 'yaml';
import * as z from 'zod';
import { ForgeError } from '../forge/model/errors.js';
import { parsePolicy } from '../forge/policy/load.js';
import { DEFAULT_POLICY, POLICY_PATH } from '../forge/policy/schema.js';
import { explainFailure, type RepositoryClient, statusOf } from './client.js';

const fileSchema = z.object({ type: z.literal('file'), encoding: z.literal('base64'), content: z.string() });

/** The label that asks for a run, by the policy on the default branch. */
export async function readRunLabel(client: RepositoryClient): Promise<string> {
  const text = await readPolicyText(client);
  try {
    return parsePolicy(text).pipeline.label;
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    // The run will refuse this policy and say why. The label only decides whether anyone gets to hear it.
    const label = parseDocument(text ?? '').getIn(['pipeline', 'label']);
    return typeof label === 'string' && label !== '' ? label : DEFAULT_POLICY.pipeline.label;
  }
}

async function readPolicyText({ octokit, owner, repo }: RepositoryClient): Promise<string | undefined> {
  try {
    const { data } = await octokit.request('GET /repos/{owner}/{repo}/contents/{path}', {
      owner,
      repo,
      path: POLICY_PATH,
    });
    const file = fileSchema.safeParse(data);
    return file.success ? Buffer.from(file.data.content, 'base64').toString() : undefined;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw explainFailure(error, `read ${POLICY_PATH}`, 'contents: read');
  }
}
