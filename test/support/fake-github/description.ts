// GitHub's OpenAPI description, which holds the fake and its clients to the real API.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { installPackages } from '../npm-packages.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the description says what shape it has
export type Json = any;

const [OPENAPI, AJV] = ['24.0.0', '8.20.0'];
const FORMATS: Record<string, string> = { 'date-time': '2020-01-01T00:00:00Z', uri: 'https://example.test/' };

export async function loadDescription() {
  const programs = await installPackages(`test-forges/openapi-${OPENAPI}-ajv-${AJV}`, [
    `@octokit/openapi@${OPENAPI}`,
    `ajv@${AJV}`,
  ]);
  const file = path.join(programs, '../@octokit/openapi/generated/api.github.com.json');
  const Ajv = createRequire(file)(path.join(programs, '../ajv'));
  const document = JSON.parse(fs.readFileSync(file, 'utf8'));
  adaptToAjv(document);
  const options = {
    strict: false,
    validateSchema: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  };
  return new Description(document, new Ajv(options));
}

export class Description {
  constructor(
    private readonly document: Json,
    private readonly ajv: Json,
  ) {
    for (const [name, schema] of Object.entries(document.components.schemas))
      ajv.addSchema(schema, `schema-${name}`);
  }

  checkRequest(method: string, template: string, query: URLSearchParams, body: Json) {
    const operation = this.operation(method, template);
    const parameters: Json[] = (operation.parameters ?? []).map((parameter: Json) => this.resolve(parameter));
    for (const [name, value] of query) {
      const parameter = parameters.find((known) => known.name === name && known.in === 'query');
      if (!parameter) throw new Error(`it takes no parameter ${name}`);
      this.validate(parameter.schema, parameter.schema.type === 'integer' ? Number(value) : value);
    }
    const schema = operation.requestBody?.content['application/json'].schema;
    if (!schema && body !== undefined) throw new Error('it takes no body');
    if (schema) this.validate(schema, body);
    // The schemas allow other fields, and so would allow a misspelt one.
    if (schema) this.complete(schema, body);
  }

  /** Adds the required fields that no test cares about, and checks the whole. */
  reply(method: string, template: string, status: number, body: Json): Json {
    const { responses } = this.operation(method, template);
    // Any request can fail in these ways, which few operations list.
    const isGeneral = [401, 403, 404, 429].includes(status) || status >= 500;
    const response = responses[status] ?? (isGeneral && this.document.components.responses.forbidden);
    if (!response) throw new Error(`it never answers ${status}`);
    const schema = this.resolve(response).content?.['application/json']?.schema;
    if (!schema) return undefined;
    const whole = this.complete(schema, body);
    this.validate(schema, whole);
    return whole;
  }

  private operation(method: string, template: string) {
    const operation = this.document.paths[template]?.[method.toLowerCase()];
    if (!operation) throw new Error('there is no such operation');
    return operation;
  }

  private resolve(node: Json): Json {
    if (!node.$ref) return node;
    const { components } = this.document;
    const [kind, name] = node.$ref.startsWith('#')
      ? node.$ref.split('/').slice(2)
      : ['schemas', node.$ref.replace('schema-', '')];
    return this.resolve(components[kind][name]);
  }

  private validate(schema: Json, value: Json) {
    if (!this.ajv.validate(schema, value)) throw new Error(this.ajv.errorsText());
  }

  /** Throws for a field that the schema does not have. */
  private complete(reference: Json, value: Json): Json {
    const schema = this.resolve(reference);
    if (value === undefined && schema.nullable) return null;
    if (value !== undefined && (value === null || typeof value !== 'object')) return value;
    const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
    if (choices && !schema.properties) return this.completeOneOf(choices, value);
    if (Array.isArray(value)) return value.map((item) => this.complete(schema.items, item));
    if (value === undefined && !schema.properties) {
      const blanks: Json = { string: FORMATS[schema.format] ?? '', boolean: false, array: [], object: {} };
      return schema.enum?.[0] ?? blanks[schema.type] ?? 0;
    }
    const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
    return Object.fromEntries(
      [...new Set<string>([...given, ...(schema.required ?? [])])].map((key) => {
        if (!schema.properties?.[key]) throw new Error(`there is no field ${key}`);
        return [key, this.complete(schema.properties[key], value?.[key])];
      }),
    );
  }

  private completeOneOf(choices: Json[], value: Json): Json {
    const errors = [];
    for (const choice of choices) {
      try {
        return this.complete(choice, value);
      } catch (error) {
        errors.push(error);
      }
    }
    throw new Error(errors.join(', '));
  }
}

/** OpenAPI 3.0 has its own idea of null, and Ajv compiles a schema sooner if it has a name of its own. */
function adaptToAjv(node: Json) {
  if (typeof node !== 'object' || node === null) return;
  if (node.nullable === true && node.enum && !node.enum.includes(null)) node.enum.push(null);
  if (typeof node.nullable === 'boolean' && !node.type) delete node.nullable;
  if (typeof node.$ref === 'string') node.$ref = node.$ref.replace('#/components/schemas/', 'schema-');
  delete node.example;
  for (const key in node) adaptToAjv(node[key]);
}
