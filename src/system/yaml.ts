import {
  type Document,
  type DocumentOptions,
  parseDocument,
  type ParseOptions,
  type SchemaOptions,
} from 'yaml';
import { Refusal } from '../domain/refusal.ts';

/** Every scalar is read as text, and errors are left in the document. The parser recurses once for each level. */
export function parseYamlDocument(
  text: string,
  file: string,
  options: ParseOptions & DocumentOptions & SchemaOptions,
): Document.Parsed {
  try {
    return parseDocument(text, { schema: 'failsafe', prettyErrors: false, ...options });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Refusal({ file, cause: 'This file is nested too deeply.', remedy: 'Flatten it.' });
  }
}
