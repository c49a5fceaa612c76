import * as z from 'zod';
import { errorSchema } from '../../web/api.js';
import { API } from '../../web/vocabulary.js';
import type { Route } from './route.js';

const DESCRIPTION =
  'A caller sees only the repositories that it can read, and anything else is 404. Every answer also has `version: 1`, and may gain fields.';

/** As input, so that an answer's schema allows the fields that later releases add. */
function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

function asJson(schema: z.ZodType): object {
  return { 'application/json': { schema: schemaOf(schema) } };
}

function operation({ path, name, summary, role, query, body, answer, status = 200 }: Route): object {
  const { properties = {}, required = [] } = query === undefined ? {} : schemaOf(query);
  return {
    operationId: name,
    summary,
    description: `Needs the role ${role}.`,
    parameters: [
      ...(path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
      ...Object.entries(properties).map(([key, schema]) => ({
        name: key,
        in: 'query',
        required: required.includes(key),
        schema,
      })),
    ],
    requestBody: body && { required: true, content: asJson(body) },
    responses: {
      [status]: {
        description: summary,
        content: answer ? asJson(answer) : { 'text/event-stream': { schema: { type: 'string' } } },
      },
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

export function openApi(routes: readonly Route[]): object {
  const paths: Record<string, object> = {};
  for (const each of routes) paths[each.path] = { ...paths[each.path], [each.method.toLowerCase()]: operation(each) };
  return {
    openapi: '3.1.0',
    info: { title: 'Forgegate Mission Control', version: '1', description: DESCRIPTION },
    servers: [{ url: API }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Refusal: { description: 'The cause and the fix', content: asJson(errorSchema) } },
    },
  };
}
