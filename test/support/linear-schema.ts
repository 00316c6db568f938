// Linear publishes its schema on npm only as the TypeScript types that are generated from it. This turns them back.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { installPackages } from './npm-packages.ts';

const DECLARATION = /^(?:type (\w+) = (?:[\w$]+ & )*|declare (enum) (\w+) )\{\n([^]*?)^\}/gm;
const BUILT_IN = ['ID', 'String', 'Boolean', 'Int', 'Float'];

/** The `graphql` package, and the part of the schema that `Query` and `Mutation` lead to. */
export async function linearSchema() {
  const modules = path.dirname(
    await installPackages('linear-sdk-104.2.0', ['@linear/sdk@104.2.0', 'graphql@16.16.0']),
  );
  const graphql = createRequire(`${modules}/`)('graphql');
  const folder = path.join(modules, '@linear/sdk/dist');
  const types = fs.readdirSync(folder).find((name) => /^index-.*\.d\.mts$/.test(name))!;
  // For trying the queries on a copy of the schema itself.
  const copy = process.env.LINEAR_SCHEMA;
  const sdl = copy ? fs.readFileSync(copy, 'utf8') : sdlOf(fs.readFileSync(path.join(folder, types), 'utf8'));
  return { graphql, schema: graphql.buildSchema(sdl, { assumeValid: true }) };
}

/** Unions and other aliases become scalars, so a query that selects from one fails. */
function sdlOf(typescript: string) {
  const text = typescript.replace(/\/\*\*[^]*?\*\//g, '');
  const declared = new Map(
    [...text.matchAll(DECLARATION)].map(([, type, isEnum, name, body]) => [type ?? name, { isEnum, body }]),
  );
  const definitions = new Map<string, string>();
  const wanted = [
    ['Query', 'type'],
    ['Mutation', 'type'],
  ];

  const typeOf = (written: string, kind: string): string => {
    const [, wrapper, inner] = /^(\w+)<(.*)>$/.exec(written) ?? [];
    if (wrapper) return wrapper === 'Array' ? `[${typeOf(inner, kind)}]!` : typeOf(inner, kind).slice(0, -1);
    const scalar = /^Scalars\["(\w+)"\]$/.exec(written)?.[1];
    const name = scalar ?? written.replace(/\W+/g, '_');
    wanted.push([name, scalar ? 'scalar' : kind]);
    return `${name}!`;
  };
  const fieldsOf = (name: string, kind: string): string[] =>
    [...(declared.get(name)?.body ?? '').matchAll(/^ {2}(?!__)(\w+)(\??): (.*);$/gm)].map(
      ([, field, optional, written]) => {
        const args =
          kind === 'type' ? fieldsOf(`${name}${field[0].toUpperCase()}${field.slice(1)}Args`, 'input') : [];
        const type = typeOf(written, kind);
        return `${field}${args.length > 0 ? `(${args.join(', ')})` : ''}: ${optional ? type.replace(/!$/, '') : type}`;
      },
    );

  for (const [name, kind] of wanted) {
    if (definitions.has(name) || BUILT_IN.includes(name)) continue;
    const found = kind === 'scalar' ? undefined : declared.get(name);
    if (found?.isEnum)
      definitions.set(name, `enum ${name} { ${found.body.match(/(?<== ")\w+/g)!.join(' ')} }`);
    else
      definitions.set(
        name,
        found ? `${kind} ${name} { ${fieldsOf(name, kind).join('\n')} }` : `scalar ${name}`,
      );
  }
  return [...definitions.values()].join('\n');
}
